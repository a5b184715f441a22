"""What leaves EduFair: tables, JSON, PDF and CSV."""

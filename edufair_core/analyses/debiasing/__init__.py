"""What the study's recipe of debiasers did to the audit."""

"""AppTest cannot run a file that defines `st.App`, so it runs this one."""

from app import main

# A process that a later test spawns imports this file again.
if __name__ == "__main__":
    main()

"""AppTest cannot run a file that defines `st.App`, so it runs this one."""

from app import main

main()

from claimcourt.cli import main

main(prog_name="claimcourt")

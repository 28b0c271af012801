from easytask_tui.cli.main import main

main()

from umpcd_ros.cli.main import main

main()

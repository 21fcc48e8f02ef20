from umpcd_ros.ros.main import main

main()

import NearbyCommands

Command.nearget.main()

import NearbyCommands

Command.nearpeer.main()

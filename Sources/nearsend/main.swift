import NearbyCommands

Command.nearsend.main()

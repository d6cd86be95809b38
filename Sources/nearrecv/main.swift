import NearbyCommands

Command.nearrecv.main()

import NearbyCommands

// The commands share nearly all of their code, so this one is installed under each of their names.
switch CommandLine.arguments.first?.split(separator: "/").last {
case "nearrecv": Command.nearrecv.main()
case "nearget": Command.nearget.main()
case "nearpeer": Command.nearpeer.main()
default: Command.nearsend.main()
}

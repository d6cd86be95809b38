import FoundationEssentials
import Nearby
import NearbyRadio

/// The command line.
struct Options: Sendable {
  static let commands: String = """
      /who        list who is nearby, and their state
      /ping       measure the round trip to each member
      /send FILE  offer a file or folder to each member
      /accept     save the oldest offer in ./\(Files.folder)
      /decline    refuse the oldest offer
      /help       list these commands
      /quit       leave, as does the end of input
    """

  private static let help: String = """
    Usage: nearchat [OPTION]... [ROOM]
    Chat with whoever is nearby in ROOM (default: lobby).

          --name NAME       the name that others see (default: the host name)
          --interface NAME  look for others only on this interface; repeatable
          --radio           also meet others over Bluetooth LE
          --json            print one JSON object a line
      -q, --quiet           print only messages, answers and errors
      -v, --verbose         also report who is connecting
          --completions SH  print a completion script for bash, zsh or fish
          --help            print this text
          --version         print the version

    In the chat:
    \(commands)
    """

  var room: String = "lobby"
  var name: String = String(ProcessInfo.processInfo.hostName.prefix(63))
  var discovery: DiscoveryOptions = DiscoveryOptions()
  var printsJSON: Bool = false
  var isQuiet: Bool = false
  var isVerbose: Bool = false
  /// What to print in place of chatting.
  var answer: String?

  init(_ arguments: [String]) throws {
    var rest = arguments[...]
    var rooms: [String] = []
    while let argument = rest.popFirst() {
      let parts = argument.split(separator: "=", maxSplits: 1, omittingEmptySubsequences: false)
      func value() throws -> String {
        guard let value = parts.count == 2 ? String(parts[1]) : rest.popFirst() else {
          throw Self.misuse("\(argument) needs a value")
        }
        return value
      }
      switch parts[0] {
      case "--name": name = try value()
      case "--interface": discovery.interfaces.append(try value())
      case "--radio": discovery.usesRadio = true
      case "--json": printsJSON = true
      case "-q", "--quiet": isQuiet = true
      case "-v", "--verbose": isVerbose = true
      case "--completions": answer = try Self.completions(for: value())
      case "--help": answer = Self.help
      case "--version": answer = "nearchat (Nearby) \(nearbyVersion)"
      case "--": (rooms, rest) = (rooms + rest, [])
      case let option where option.hasPrefix("-"): throw Self.unknown(option)
      default: rooms.append(argument)
      }
    }
    guard rooms.count <= 1 else { throw Self.misuse("give one room; quote a name that has spaces") }
    room = rooms.first?.lowercased() ?? room
    guard room.utf8.count <= 63 else { throw Self.misuse("a room's name may have at most 63 bytes") }
  }

  private static var names: [Substring] {
    help.split(whereSeparator: \.isWhitespace).filter { $0.hasPrefix("--") }
  }

  private static func completions(for shell: String) throws -> String {
    let words = names.joined(separator: " ")
    switch shell.lowercased() {
    case "bash": return "# shellcheck shell=bash\ncomplete -W '\(words)' nearchat"
    case "zsh": return "#compdef nearchat\ncompadd -- \(words)"
    case "fish": return names.map { "complete -c nearchat -f -l \($0.dropFirst(2))" }.joined(separator: "\n")
    default: throw misuse("--completions needs one of bash, zsh, fish")
    }
  }

  private static func unknown(_ option: Substring) -> NearbyError {
    let close = names.first { Array($0).difference(from: Array(option)).count <= 2 }
    return misuse("unknown option \(option)" + (close.map { " (did you mean \($0)?)" } ?? ""))
  }

  private static func misuse(_ fault: String) -> NearbyError {
    NearbyError(.invalidArgument, "\(fault); see nearchat --help")
  }
}

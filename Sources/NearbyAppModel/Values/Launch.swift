import Nearby
package import NearbySystem

/// What a command line of `nearby` asks for.
package enum Launch: Equatable, Sendable {
  /// With these absolute paths ready to send.
  case open([BytePath])
  case print(String)
  case refuse(String)

  private static let help: String = """
    Usage: nearby [PATH]...
    Open Nearby's window, with these files and folders ready to send.

      -h, --help     Print this help
      -V, --version  Print the version
    """

  package init(_ arguments: [[UInt8]]) {
    let words = arguments.map { BytePath($0) }
    let end = words.firstIndex(of: "--") ?? words.endIndex
    switch words[..<end].first(where: { $0.bytes.first == UInt8(ascii: "-") }) {
    case "-h", "--help": self = .print(Self.help)
    case "-V", "--version": self = .print("nearby (Nearby) \(nearbyVersion)")
    case let option?: self = .refuse("unknown option '\(option)'; see 'nearby --help'")
    case nil: self = Self.opening(words[..<end] + words[end...].dropFirst())
    }
  }

  private static func opening(_ paths: some Sequence<BytePath>) -> Launch {
    let here = CurrentProcess.workingFolder ?? "/"
    var found: [BytePath] = []
    for path in paths {
      guard !path.isEmpty, (try? Folder.current.status(of: path)) != nil else {
        return .refuse("cannot find '\(path)'")
      }
      // GIO would drop a `..` together with the name before it, which is wrong if that is a link.
      let whole = path.isAbsolute ? path : here.appending(path)
      guard whole.components.contains(".."), let name = whole.lastComponent else {
        found.append(whole)
        continue
      }
      found.append((try? name == ".." ? whole.resolved() : whole.parent.resolved().appending(name)) ?? whole)
    }
    return .open(found)
  }
}

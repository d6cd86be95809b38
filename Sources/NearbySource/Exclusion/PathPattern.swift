import NearbyFiles
import NearbySystem

/// A pattern with a slash in it, read as a path on this machine or in what is sent.
struct PathPattern {
  /// Turns what a pattern has after a top-level item into patterns by gitignore's rules.
  typealias Readings = (ArraySlice<BytePath>) -> [[UInt8]]

  private let position: Int
  private let sign: [UInt8]
  private let ending: [UInt8]
  /// The names in a relative one.
  private let names: [BytePath]
  private let places: [[BytePath]]

  /// One that is not local is a path in a share.
  init?(_ line: [UInt8], position: Int, isLocal: Bool) {
    self.position = position
    sign = Array(line.prefix(1).filter { $0 == UInt8(ascii: "!") })
    var path = BytePath(line.dropFirst(sign.count))
    guard line.first != UInt8(ascii: "#"), path.bytes.dropLast().contains(BytePath.separator) else {
      return nil
    }
    if isLocal, let first = path.components.first, !path.isAbsolute,
      ["~", "$HOME", "${HOME}"].contains(first),
      let home = CurrentProcess.homeFolder
    {
      path = BytePath(home.bytes + path.bytes.dropFirst(first.bytes.count))
    }
    ending = path.bytes.suffix(1).filter { $0 == BytePath.separator }
    names = path.isAbsolute ? [] : path.components.filter { $0 != "." }
    places = isLocal ? Self.places(of: path) : [path.components.filter { $0 != "." }]
  }

  /// What it means for the top-level item that has these places and this name.
  func rules(forItemAt item: [[BytePath]], named name: FileName, readings: Readings) -> [ExclusionRule] {
    var rests: Set<ArraySlice<BytePath>> = names.first == name.raw ? [names.dropFirst()] : []
    for place in item {
      rests.formUnion(places.filter { $0.starts(with: place) }.map { $0.dropFirst(place.count) })
    }
    return rests.flatMap(readings).compactMap { ExclusionRule(line: sign + $0 + ending, position: position) }
  }

  /// The names from the root to `path`, as far as it exists: with the links on the way resolved, and for
  /// a path that is a link itself, with that resolved too.
  static func places(of path: BytePath) -> [[BytePath]] {
    func resolved(_ path: BytePath) -> [BytePath] {
      if let whole = try? path.resolved() { return whole.components }
      return path.parent == path ? [] : resolved(path.parent) + [path.lastComponent ?? ""]
    }
    guard let name = path.lastComponent, name != ".", name != ".." else { return [resolved(path)] }
    return [resolved(path), resolved(path.parent) + [name]]
  }
}

import Nearby
import NearbySystem
package import NearbyTransfer

/// What a fetch is to bring.
package struct FetchChoice: Sendable {
  /// None stands for the whole share.
  package var paths: [RelativePath]
  /// Patterns for what to leave out within them.
  var exclusions: [[UInt8]] = []
  /// False where the sharer's listing has chosen a name, which may then be none that programs run or obey.
  var isSpeltOut: Bool = true

  package init(_ paths: [RelativePath], excluding exclusions: [[UInt8]] = []) {
    (self.paths, self.exclusions) = (paths, exclusions)
  }
}

extension RelativePath {
  var mayBePattern: Bool { bytes.contains { "*?[".utf8.contains($0) } }
}

extension Fetcher {
  /// Replaces each pattern among `paths` by what it matches and `exclusions` do not. None are all of the share.
  ///
  /// - Throws: `NearbyError` with the code `notShared` when nothing matches or remains, or as `list` does.
  package func choose(_ paths: [RelativePath], excluding exclusions: [[UInt8]], at sharer: Recipient)
    async throws -> FetchChoice
  {
    var (choice, unwanted) = (FetchChoice([], excluding: exclusions), FetchExclusions(exclusions))
    guard !paths.isEmpty || !exclusions.isEmpty else { return choice }
    for path in paths.isEmpty ? [.top] : paths {
      let entries = path == .top ? try await list(at: sharer) : try await matches(of: path, at: sharer)
      guard let entries else {
        choice.paths.append(path)
        continue
      }
      choice.paths += entries.filter { !unwanted.excludes($0.path, isFolder: $0.kind == .folder) }.map(\.path)
      choice.isSpeltOut = false
    }
    guard !choice.paths.isEmpty else { throw NearbyError(.notShared, "nothing remains that is not excluded") }
    return choice
  }

  /// What `pattern` matches, as in a shell: name by name, and a leading dot only by a dot. Nil for a plain path, which
  /// it also is where something bears that very name.
  package func matches(of pattern: RelativePath, at sharer: Recipient) async throws -> [SharedEntry]? {
    let plain = pattern.components.prefix { !RelativePath.top.appending($0).mayBePattern }
    guard plain.count < pattern.components.count else { return nil }
    var (folders, found): ([RelativePath], [SharedEntry]) = ([RelativePath(components: Array(plain))], [])
    for name in pattern.components.dropFirst(plain.count) {
      let (wildcard, dot) = (Wildcard(name.bytes), UInt8(ascii: "."))
      found = []
      for folder in folders {
        let entries = try await list(folder, at: sharer).filter { $0.path != folder }
        let namesakes = entries.filter { $0.name == name }
        found +=
          namesakes.isEmpty
          ? entries.filter {
            wildcard.matches($0.name.bytes[...]) && ($0.name.bytes[0] != dot || name.bytes[0] == dot)
          }
          : namesakes
        guard found.count <= FileLimits.listedEntries else { throw Self.tooMany(pattern) }
      }
      folders = found.filter { $0.kind == .folder }.map(\.path)
      guard folders.count <= FileLimits.offeredNames else { throw Self.tooMany(pattern) }
    }
    guard !found.isEmpty else { throw NearbyError(.notShared, "nothing that is shared matches '\(pattern)'") }
    return found.map(\.path) == [pattern] ? nil : found
  }

  private static func tooMany(_ pattern: RelativePath) -> NearbyError {
    NearbyError(.invalidArgument, "'\(pattern)' matches too much; ask for its folder, and exclude the rest")
  }
}

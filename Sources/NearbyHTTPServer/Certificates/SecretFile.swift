import Nearby
package import NearbySystem

/// The format of a file that keeps a server's secret: the line `TITLE 1`, and then text.
package struct SecretFile: Sendable {
  private static let version: String = "1"

  private let title: String
  private let noun: String

  /// `noun` is what messages call the secret.
  package init(title: String, holding noun: String) { (self.title, self.noun) = (title, noun) }

  package func contents(holding text: String) -> [UInt8] { Array("\(title) \(Self.version)\n\(text)".utf8) }

  /// Checks the heading, and returns what follows it, with plain line ends.
  ///
  /// - Throws: `MalformedData`.
  package func text(in contents: [UInt8]) throws -> String {
    let lines = TextFile(decoding: contents).lines.map { String(decoding: $0.bytes, as: UTF8.self) }
      .filter { !$0.allSatisfy(\.isWhitespace) }
    let heading = lines.first?.lowercased().split(whereSeparator: \.isWhitespace) ?? []
    guard heading.count == 2, heading[0] == title else { throw MalformedData("it holds no \(noun)") }
    guard heading[1] == Self.version else {
      throw MalformedData("its format is not one that this version knows")
    }
    return lines.dropFirst().map { $0 + "\n" }.joined()
  }

  /// Loads the secret at `path`, first making it if it is missing or to be renewed. It blocks.
  ///
  /// Programs that start at once all end up with the secret of the first.
  ///
  /// - Throws: `damagedFile` when the file holds anything else. It is not replaced, since others know this device
  ///   by it. `systemFailure` when it cannot be read or made.
  package func load<Secret>(
    at path: BytePath, renewing: Bool = false, making make: () throws -> String,
    reading read: (String) throws -> Secret
  ) throws -> Secret {
    let file = SmallFile(path)
    do {
      if renewing { try file.replace(with: contents(holding: make())) }
      while true {
        if let stored = try file.read(upTo: HTTPServerLimits.secretFileBytes) {
          return try read(text(in: stored))
        }
        _ = try file.create(contents(holding: make()))
      }
    } catch let error as MalformedData {
      throw NearbyError(
        .damagedFile, "\(path) cannot be read: \(error); restore it, or remove it to get a new \(noun)",
        cause: error)
    } catch let error as SystemError {
      throw NearbyError(.systemFailure, "cannot keep the \(noun) in \(path): \(error)", cause: error)
    }
  }
}

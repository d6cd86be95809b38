import Nearby
import NearbySystem

/// The stored form is the line `nearby-localsend 1`, then the certificate and its key in PEM.
extension LocalSendCertificate {
  private static let title: String = "nearby-localsend"
  private static let version: String = "1"

  /// Loads the certificate at `path`, first making it if it is missing. It blocks.
  ///
  /// - Throws: `damagedFile` when the file holds anything else. It is never replaced, since the apps keep
  ///   their favourites by its fingerprint. `systemFailure` when it cannot be read or made.
  init(storedAt path: String) throws {
    guard let file = SmallFile(path: path) else {
      throw NearbyError(.invalidArgument, "'\(path)' is not the path of a file")
    }
    do {
      self = try Self.loadOrMake(file)
    } catch let error as MalformedData {
      throw NearbyError(
        .damagedFile, "\(path) cannot be read: \(error); restore it, or remove it to get a new certificate",
        cause: error)
    } catch let error as SystemError {
      throw NearbyError(.systemFailure, "cannot keep a certificate in \(path): \(error)", cause: error)
    }
  }

  init(decoding contents: [UInt8]) throws { try self.init(pem: Self.pem(in: contents)) }

  /// Checks the heading, and returns the file's text with plain line ends.
  static func pem(in contents: [UInt8]) throws -> String {
    let lines = TextFile(decoding: contents).lines.map { String(decoding: $0.bytes, as: UTF8.self) }
      .filter { !$0.allSatisfy(\.isWhitespace) }
    let heading = lines.first?.lowercased().split(whereSeparator: \.isWhitespace) ?? []
    guard heading.count == 2, heading[0] == Self.title else {
      throw MalformedData("it is not a certificate file")
    }
    guard heading[1] == Self.version else {
      throw MalformedData("its format is not one that this version knows")
    }
    return lines.joined(separator: "\n") + "\n"
  }

  var encoded: [UInt8] { Array("\(Self.title) \(Self.version)\n\(certificatePEM)\(keyPEM)".utf8) }

  /// Programs that start at once all end up with the certificate of the first.
  private static func loadOrMake(_ file: SmallFile) throws -> LocalSendCertificate {
    while true {
      if let contents = try file.read(upTo: LocalSendLimits.certificateFileBytes) {
        return try LocalSendCertificate(decoding: contents)
      }
      let certificate = try LocalSendCertificate()
      if try file.create(certificate.encoded) { return certificate }
    }
  }
}

import NearbySystem

/// The text of a stored identity. The ID is there to show damage to the key.
///
///     nearby-identity 1
///     secret <64 hexadecimal digits>
///     id <64 hexadecimal digits>
package enum IdentityFormat {
  private static let title: String = "nearby-identity"
  private static let version: String = "1"

  package static func encode(_ identity: Identity) throws -> [UInt8] {
    Array("\(title) \(version)\nsecret \(try identity.key.secret.hex)\nid \(identity.id)\n".utf8)
  }

  /// Skips blank lines and lines that it does not know.
  ///
  /// - Throws: `MalformedData`, whose text never quotes the file.
  package static func decode(_ contents: [UInt8]) throws -> Identity {
    guard contents.count <= Limits.identityFileSize else { throw MalformedData("the file is too large") }
    var values: [String: String] = [:]
    for line in TextFile(decoding: contents).lines {
      let words = String(decoding: line.bytes, as: UTF8.self).lowercased().split(
        whereSeparator: \.isWhitespace)
      if words.count == 2 { values[String(words[0])] = String(words[1]) }
    }
    guard let stated = values[title] else { throw MalformedData("it is not an identity file") }
    guard stated == version else { throw MalformedData("its format is not one that this version knows") }
    guard let secret = values["secret"].flatMap({ [UInt8](hex: $0) }), secret.count == SigningKey.size else {
      throw MalformedData("its key is damaged")
    }
    let identity = try Identity(secret: secret)
    guard values["id"].flatMap(DeviceID.init) == identity.id else {
      throw MalformedData("its key does not match its ID")
    }
    return identity
  }
}

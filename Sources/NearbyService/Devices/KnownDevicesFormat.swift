import Nearby
import NearbySystem

/// The stored form: a version line, then a line for each entry with its ID and `key=value` fields.
///
///     nearby-known-devices 1
///     3f2a…9c name=Anna's%20laptop trusted=yes address=10.0.0.7:24816
extension KnownDevices {
  /// Why a stored file cannot be read.
  enum Damage: Error, Equatable {
    case noHeader
    case newerVersion(Int)
    case badLine(Int)
  }

  private static let heading: String = "nearby-known-devices"
  private static let version: Int = 1

  init(decoding contents: [UInt8]) throws(Damage) {
    let lines = TextFile(decoding: contents).lines.compactMap { line -> (number: Int, words: [String])? in
      let words = line.bytes.split { $0 == 0x20 || $0 == 0x09 }.map { String(decoding: $0, as: UTF8.self) }
      return words.first?.hasPrefix("#") == false ? (line.number, words) : nil
    }
    guard let header = lines.first?.words, header.count == 2, header[0] == Self.heading,
      let version = Int(header[1]), version >= 1
    else { throw .noHeader }
    guard version <= Self.version else { throw .newerVersion(version) }
    var entries: [KnownDevice] = []
    for line in lines.dropFirst() {
      guard let entry = KnownDevice(words: line.words) else { throw .badLine(line.number) }
      entries.append(entry)
    }
    self.init(entries: entries)
  }

  var encoded: [UInt8] {
    let lines = ["\(Self.heading) \(Self.version)"] + entries.map { $0.words.joined(separator: " ") }
    return lines.flatMap { Array($0.utf8) + [0x0A] }
  }
}

extension KnownDevice {
  fileprivate init?(words: [String]) {
    guard let id = DeviceID(words[0]) else { return nil }
    self.init(id: id)
    for word in words.dropFirst() {
      let parts = word.utf8.split(separator: UInt8(ascii: "="), maxSplits: 1)
      // Zeroed bytes are damage, and would otherwise pass for a later version's field.
      guard parts.count == 2, !word.utf8.contains(0) else { return nil }
      let value = String(decoding: parts[1], as: UTF8.self)
      switch String(decoding: parts[0], as: UTF8.self) {
      case "name":
        let bytes = PercentCoding.decode(value.utf8)
        let isEachEscapeWhole = bytes.count == value.utf8.count - 2 * value.utf8.count { $0 == 0x25 }
        guard isEachEscapeWhole, let text = String(validating: bytes, as: UTF8.self) else { return nil }
        name = text
      case "trusted":
        guard value == "yes" || value == "no" else { return nil }
        isTrusted = value == "yes"
      case "address":
        // Only a hint, and unreadable while the interface of a link-local address is unplugged.
        address = PeerAddress(value)
      case "protocol":
        protocolName = ProtocolName(rawValue: value)
      default:
        otherFields.append(word)
      }
    }
  }

  fileprivate var words: [String] {
    var words = [id.description]
    if let name { words.append("name=" + Self.escaped(name)) }
    words.append(isTrusted ? "trusted=yes" : "trusted=no")
    if let address { words.append("address=\(address)") }
    if protocolName != .nearby { words.append("protocol=\(protocolName)") }
    return words + otherFields
  }

  private static func escaped(_ name: String) -> String {
    name.utf8.map { byte in
      byte > 0x20 && byte < 0x7F && byte != UInt8(ascii: "%")
        ? String(Unicode.Scalar(byte)) : "%" + [byte].hex
    }.joined()
  }
}

import Nearby
import NearbySystem
import NearbyTransfer

/// The stored form: a version line, then a line for each entry with its ID and `key=value` fields.
///
///     nearby-known-devices 1
///     3f2a…9c name=Anna's%20laptop trusted=yes address=10.0.0.7:24816 answered=anna.lan:24816
///     77b0…e1 trusted=yes folder=/srv/backup mirror=yes
extension KnownDevices: StoredText {
  static let heading: String = "nearby-known-devices"
  static let version: Int = 1
  static let empty: KnownDevices = KnownDevices()
  static let effectOfRemoval: String = "forget every device"

  var lines: [[String]] { entries.map(\.words) }

  mutating func read(line words: [String]) -> Bool {
    KnownDevice(words: words).map { entries.append($0) } != nil
  }
}

extension KnownDevice {
  fileprivate init?(words: [String]) {
    guard let id = DeviceID(words[0]) else { return nil }
    self.init(id: id)
    var (folder, mirrors): (BytePath?, Bool) = (nil, false)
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
      case "folder":
        folder = BytePath(PercentCoding.decode(value.utf8))
        guard folder?.isAbsolute == true, folder?.bytes.contains(0) == false else { return nil }
      case "mirror":
        guard value == "yes" || value == "no" else { return nil }
        mirrors = value == "yes"
      case "address":
        // Only a hint, and unreadable while the interface of a link-local address is unplugged.
        address = PeerAddress(value)
      case "back":
        wayBack = PeerAddress(value)
      case "answered":
        places.append(value)
      case "protocol":
        protocolName = ProtocolName(rawValue: value)
      default:
        otherFields.append(word)
      }
    }
    ownFolder = folder.map { OwnFolder(LocalPath(raw: $0), allowsMirrors: mirrors) }
  }

  fileprivate var words: [String] {
    var words = [id.description]
    if let name { words.append("name=" + Self.escaped(name.utf8)) }
    words.append(isTrusted ? "trusted=yes" : "trusted=no")
    if let ownFolder {
      words +=
        ["folder=" + Self.escaped(ownFolder.path.bytes)] + (ownFolder.allowsMirrors ? ["mirror=yes"] : [])
    }
    if let address { words.append("address=\(address)") }
    if let wayBack { words.append("back=\(wayBack)") }
    if protocolName != .nearby { words.append("protocol=\(protocolName)") }
    return words + places.map { "answered=" + $0 } + otherFields
  }

  private static func escaped(_ bytes: some Sequence<UInt8>) -> String {
    bytes.map { byte in
      byte > 0x20 && byte < 0x7F && byte != UInt8(ascii: "%")
        ? String(Unicode.Scalar(byte)) : "%" + [byte].hex
    }.joined()
  }
}

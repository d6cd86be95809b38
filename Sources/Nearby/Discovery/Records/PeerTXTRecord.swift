import NearbySystem

/// What a peer says of itself in its TXT record.
struct PeerTXTRecord: Equatable, Sendable {
  private enum Key {
    /// Ours, now and in later versions. All other keys are discovery info.
    static let prefix: String = "nb."
    static let id: String = "nb.id"
    static let instance: String = "nb.run"
    static let name: String = "nb.name"
    static let revision: String = "nb.time"
  }

  private static let longestString: Int = 255

  let peer: Peer
  var info: [String: String]
  /// When it was written, in milliseconds since 1970, and higher after every change.
  ///
  /// Caches hold old and new records side by side, in no order. This tells which is the newer.
  var revision: UInt64

  /// Checks that `info` reads back from a TXT record as it is (RFC 6763 §6).
  static func validate(_ info: [String: String]) throws(NearbyError) {
    var seen: Set<String> = []
    var size = 0
    for (key, value) in info {
      func refusal(_ rule: String) -> NearbyError {
        NearbyError(.invalidArgument, "the discovery info key '\(key)' \(rule)")
      }
      let length = key.utf8.count + 1 + value.utf8.count
      guard isKey(key.utf8) else { throw refusal("must be printable ASCII without '=', and not empty") }
      guard !key.lowercased().hasPrefix(Key.prefix) else {
        throw refusal("may not start with '\(Key.prefix)'")
      }
      guard seen.insert(key.lowercased()).inserted else { throw refusal("differs from another only in case") }
      guard length <= longestString else {
        throw refusal("with '=' and its value passes \(longestString) bytes")
      }
      size += 1 + length
    }
    guard size <= DiscoveryLimits.infoBytes else {
      throw NearbyError(
        .invalidArgument,
        "the discovery info takes \(size) bytes: keep it within \(DiscoveryLimits.infoBytes)")
    }
  }

  var strings: [[UInt8]] {
    let own: [(key: String, value: String)] = [
      (Key.id, peer.id.description), (Key.instance, String(peer.instance, radix: 16)),
      (Key.name, peer.name), (Key.revision, String(revision)),
    ]
    return (own + info.sorted { $0.key < $1.key }).map { Array("\($0.key)=\($0.value)".utf8) }
  }

  private static func isKey(_ bytes: some Collection<UInt8>) -> Bool {
    !bytes.isEmpty && bytes.allSatisfy { $0 >= 0x20 && $0 <= 0x7E && $0 != UInt8(ascii: "=") }
  }
}

extension PeerTXTRecord {
  /// Nil when the record is not a Nearby peer's.
  init?(strings: [[UInt8]]) {
    var values: [String: ArraySlice<UInt8>] = [:]
    var info: [String: String] = [:]
    for string in strings {
      let keyBytes = string.prefix { $0 != UInt8(ascii: "=") }
      let key = String(decoding: keyBytes, as: UTF8.self)
      let folded = key.lowercased()
      guard Self.isKey(keyBytes), values[folded] == nil else { continue }
      let value = string.dropFirst(keyBytes.count + 1)
      values[folded] = value
      if !folded.hasPrefix(Key.prefix) { info[key] = String(decoding: value, as: UTF8.self) }
    }
    func text(_ key: String) -> String { values[key].flatMap { String(validating: $0, as: UTF8.self) } ?? "" }
    let name = text(Key.name)
    guard let id = DeviceID(text(Key.id)), let instance = UInt64(text(Key.instance), radix: 16),
      (1...DNSName.longestLabel).contains(name.utf8.count)
    else { return nil }
    self.init(
      peer: Peer(id: id, instance: instance, name: name), info: info,
      revision: UInt64(text(Key.revision)) ?? 0)
  }
}

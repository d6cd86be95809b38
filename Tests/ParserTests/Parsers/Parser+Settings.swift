import Nearby
import NearbySystem

@testable import NearbyFrontEnd
@testable import NearbyService

extension Parser {
  static let knownDevices: Parser = Parser(name: "known-devices") {
    var known = KnownDevices()
    let anna = RemoteDevice(
      name: "Anna's 50%", id: samplePeer.id, addresses: [PeerAddress("10.0.0.7:24816")!])
    known.remember(anna, as: .receiver, writtenAs: PeerSelector("anna.lan:24816"))
    known.trust(samplePeer.id, named: nil)
    return [known.encoded]
  } read: { input in
    let known = try KnownDevices(decoding: input)
    try require(try KnownDevices(decoding: known.encoded) == known, "the file reads back as it was")
  }

  static let visibility: Parser = Parser(name: "visibility") {
    [
      Array(
        "nearby-visibility 1\nalways trusted\nuntil 2000000000 off\nnetwork 10.0.0.0/8@eth0 everyone\nelsewhere trusted\nweekdays 9-17 everyone\n"
          .utf8)
    ]
  } read: { input in
    let stored = try StoredVisibility(decoding: input)
    _ = stored.interval(at: .now)
    try require(try StoredVisibility(decoding: stored.encoded) == stored, "the file reads back as it was")
  }

  static let config: Parser = Parser(name: "config") {
    let text = """
      name = "a b" # note
      [nearsend]
      limit = 1.5MiB
      wait = 2.5m
      to = [fe80::1]:9
      [nearrecv]
      yes = on
      port=9
      dir = ~/in
      """
    return [Array(text.utf8)]
  } read: { input in
    let lines = TextFile(decoding: input).lines.map { String(decoding: $0.bytes, as: UTF8.self) }
    _ = try ConfigFile(lines: lines, path: "config", home: Array("/home".utf8))
  }
}

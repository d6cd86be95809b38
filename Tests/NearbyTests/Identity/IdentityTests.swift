import Foundation
import NearbySystem
import Testing

@testable import Nearby

@Suite struct IdentityTests {
  /// The key is the first test vector of RFC 8032, and the ID is the SHA-256 of its public key.
  private static let id: String = "21fe31dfa154a261626bf854046fd2271b7bed4b6abe45aa58877ef47f9721b9"
  private static let stored: String = """
    nearby-identity 1
    secret 9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60
    id \(id)

    """

  private func withFolder(_ body: (String) async throws -> Void) async throws {
    let folder = FileManager.default.temporaryDirectory.appendingPathComponent(UUID().uuidString).path
    try FileManager.default.createDirectory(atPath: folder, withIntermediateDirectories: true)
    defer { try? FileManager.default.removeItem(atPath: folder) }
    try await body(folder)
  }

  private func permissions(of path: String) throws -> Int? {
    try FileManager.default.attributesOfItem(atPath: path)[.posixPermissions] as? Int
  }

  @Test func isMadePrivatelyKeptAndRenewed() async throws {
    try await withFolder { folder in
      let path = "\(folder)/config/nearby/identity"
      let first = try Identity(storedAt: path).id
      #expect(try Identity(storedAt: path).id == first)
      #expect(try permissions(of: path) == 0o600 && permissions(of: "\(folder)/config/nearby") == 0o700)
      let renewed = try Identity.renew(storedAt: path).id
      #expect(
        try renewed != first && Identity(storedAt: path).id == renewed && permissions(of: path) == 0o600)
    }
  }

  @Test func firstRunsAtOnceAgree() async throws {
    try await withFolder { folder in
      let ids = try await withThrowingTaskGroup(of: DeviceID.self) { group in
        for _ in 0..<16 {
          group.addTask {
            try await withOwnThread(named: "first-run") {
              try Identity(storedAt: "\(folder)/new/identity").id
            }
          }
        }
        return try await group.reduce(into: Set()) { $0.insert($1) }
      }
      #expect(ids.count == 1)
      #expect(try FileManager.default.contentsOfDirectory(atPath: "\(folder)/new") == ["identity"])
    }
  }

  @Test(arguments: [
    "", "hello", String(stored.prefix(60)), stored.replacingOccurrences(of: "9d61", with: "9d62"),
    stored.replacingOccurrences(of: "identity 1", with: "identity 2"),
    stored + String(repeating: "\n", count: 5000),
  ])
  func aDamagedFileIsNamedAndLeftAlone(contents: String) async throws {
    try await withFolder { folder in
      let path = "\(folder)/identity"
      try contents.write(toFile: path, atomically: false, encoding: .utf8)
      let error = await expectError(.damagedFile) { try Identity(storedAt: path) }
      #expect(error?.message.contains(path) == true)
      #expect(try String(contentsOfFile: path, encoding: .utf8) == contents)
    }
  }

  @Test func aPathThatCannotHoldOneIsAnError() async throws {
    try await withFolder { folder in
      try FileManager.default.createSymbolicLink(atPath: "\(folder)/link", withDestinationPath: "gone")
      await expectError(.systemFailure) { try Identity(storedAt: "\(folder)/link") }
      await expectError(.systemFailure) { try Identity(storedAt: folder) }
      await expectError(.invalidArgument) { try Identity(storedAt: "") }
    }
  }

  @Test(arguments: [
    stored, "\u{FEFF}" + stored.replacingOccurrences(of: "\n", with: "\r\n\r\n"), stored.uppercased(),
    stored + "created later\n",
  ])
  func readsTheFirstFormatHoweverItWasSaved(contents: String) throws {
    #expect(try IdentityFormat.decode(Array(contents.utf8)).id.description == Self.id)
  }

  @Test func noDamageYieldsAnotherIdentity() async throws {
    try await crunching {
      var dice = Dice(seed: 7)
      for _ in 0..<500 {
        var bytes = Array(Self.stored.utf8)
        let place = dice.roll(0..<bytes.count)
        bytes.replaceSubrange(
          place..<min(place + dice.roll(0..<3), bytes.count), with: dice.bytes(dice.roll(0..<3)))
        #expect(((try? IdentityFormat.decode(bytes))?.id.description ?? Self.id) == Self.id)
      }
    }
  }

  @Test func aNameIsOneToSixtyThreeBytes() async throws {
    let identity = try Identity()
    let longest = String(repeating: "é", count: 31) + "x"
    let twins = try (
      LocalPeer(name: longest, identity: identity), LocalPeer(name: longest, identity: identity)
    )
    #expect(twins.0.peer.id == twins.1.peer.id && twins.0.peer != twins.1.peer)
    for name in ["", longest + "x"] { await expectError(.invalidArgument) { try LocalPeer(name: name) } }
  }
}

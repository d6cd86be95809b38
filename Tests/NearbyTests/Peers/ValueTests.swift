import Foundation
import Nearby
import Testing

@Suite struct ValueTests {
  @Test func aServiceTypeIgnoresLetterCase() throws {
    #expect(try ServiceType("MPC-Testing").description == "_mpc-testing._tcp")
    #expect(throws: NearbyError.self) { try ServiceType("\u{212A}elvin") }
  }

  @Test func anErrorAndItsCauseKeepTheirWordsWhenLocalized() throws {
    let error: any Error = try #require(throws: NearbyError.self) { try Identity(storedAt: "/dev/null/key") }
    #expect(error.localizedDescription.hasPrefix("cannot keep an identity in /dev/null/key"))
    let cause = try #require((error as? NearbyError)?.cause)
    #expect(cause.localizedDescription == "\(cause)")
  }

  @Test func madeUpPeersDifferUnlessTheyShareAnID() throws {
    let anna = Peer(name: "Anna")
    #expect(anna != Peer(name: "Anna") && anna == Peer(name: "Anna", id: anna.id))
    #expect(try Message(from: anna, bytes: Array("7".utf8), type: "Int").value(as: Int.self) == 7)
  }

  @Test func storingAnIdentityNeverReplacesAnother() throws {
    let path = "\(NSTemporaryDirectory())/nearby-test-\(UUID())"
    defer { unlink(path) }
    let identity = try Identity()
    for _ in 1...2 { try identity.store(at: path) }
    #expect(throws: NearbyError.self) { try Identity().store(at: path) }
    #expect(try Identity(storedAt: path).id == identity.id)
  }

  @Test func aTildeInAnIdentitysPathIsTheHomeFolder() async throws {
    try await waitingForChild {
      await #expect(processExitsWith: .success) {
        let root = URL(filePath: NSTemporaryDirectory()).appending(path: "nearby test \(UUID())")
        defer { try? FileManager.default.removeItem(at: root) }
        let released = try Identity(storedAt: root.appending(path: "~/old"))
        setenv("HOME", root.path + "/home", 1)
        chdir(root.path)
        let made = try Identity(storedAt: "~/keys/new")
        #expect(try Identity(storedAt: root.path + "/home/keys/new").id == made.id)
        #expect(try Identity(storedAt: "~/old").id == released.id)
        #expect(try FileManager.default.contentsOfDirectory(atPath: root.path + "/~") == ["old"])
      }
    }
  }
}

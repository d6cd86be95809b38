import FoundationEssentials
import Nearby
import NearbySystem
import NearbyTransfer
import Testing

@testable import NearbyService

/// A receiver on loopback that has a mirror of `from/d`, from a sender that it trusts.
@Suite(.timeLimit(.minutes(2))) struct AdvanceNoticeTests {
  private struct Setup {
    let root: String
    let sender: LocalDevice
    let address: String
    let traces: Monitor<[String]>

    func write(_ text: String, to path: String) async throws {
      try text.write(toFile: "\(root)/\(path)", atomically: false, encoding: .utf8)
      let edited = Timestamp.now.wrappingNanoseconds
      while !Timestamp.now.isTickAfter(nanoseconds: edited) { try await Task.sleep(for: .milliseconds(5)) }
    }

    func herald() -> Herald {
      var options = Sender.Options()
      options.transfer.intent = .mirror
      return Herald(to: [address], options: options)
    }

    /// Gives the notice in the middle of a listing.
    func announce(by herald: Herald, as device: LocalDevice) async throws {
      try await herald.following { onNames in
        onNames([try FileName("d")])
        await herald.announce(from: device)
      }
    }

    /// Returns how many files it had to send.
    func mirror(after herald: Herald) async throws -> Int {
      try await withSender(sender, options: herald.options) {
        try await $0.send(Source(paths: ["\(root)/from/d"]), to: Recipient(address)).count(of: .saved)
      }
    }

    func count(_ words: String) -> Int { traces.read { $0.count { $0.contains(words) } } }
  }

  private func mirroring(_ body: (Setup) async throws -> Void) async throws {
    let root = "/tmp/nearby-test-\([UInt8].random(count: 8).hex)"
    try FileManager.default.createDirectory(atPath: "\(root)/from/d", withIntermediateDirectories: true)
    defer { try? FileManager.default.removeItem(atPath: root) }
    var options = Receiver.Options()
    (options.protocols, options.isVisible, options.allowsMirrors) = ([.nearby(port: 0)], false, true)
    options.inbox.stampFile = "\(root)/stamps"
    let sender = try await LocalDevice(name: "laptop", settingsFolder: "\(root)/laptop")
    let device = try await LocalDevice(name: "desk", settingsFolder: "\(root)/desk")
    try await device.knownDevices.trust(sender.id, named: "laptop")
    let receiver = try await Receiver(device, savingIn: "\(root)/in", options: options)
    let (port, traces) = (Promise<UInt16>(), Monitor<[String]>([]))
    async let running: Void = receiver.run(askers: []) { event in
      if case .listening(let endpoint) = event { port.succeed(endpoint.port) }
      if case .trace(let text) = event { traces.update { $0.append(text) } }
    }
    let setup = Setup(
      root: root, sender: sender, address: "127.0.0.1:\(try await port.value)", traces: traces)
    try await setup.write("1", to: "from/d/f")
    #expect(try await setup.mirror(after: setup.herald()) == 1)
    try await body(setup)
    #expect(receiver.shutDown())
    try await running
  }

  @Test func whatWasSeenOnANoticeServesOnlyTheOfferThatFollowsIt() async throws {
    try await mirroring { setup in
      try await setup.write("", to: "tick")
      let (abandoned, followed) = (setup.herald(), setup.herald())
      for herald in [abandoned, followed] { try await setup.announce(by: herald, as: setup.sender) }
      try await setup.traces.waitUntil { $0.count { $0.hasPrefix("Looked at") } == 2 }
      // To these two it is an edit made while they run, and to any later one an edit made before.
      try await setup.write("2", to: "in/d/f")
      #expect(try await setup.mirror(after: followed) == 0)
      #expect(try await setup.mirror(after: setup.herald()) == 1)
      #expect(try String(contentsOfFile: "\(setup.root)/in/d/f", encoding: .utf8) == "1")
    }
  }

  @Test func noNameGoesToADeviceThatHasNotBeenMetOrOnceTheListingIsOver() async throws {
    try await mirroring { setup in
      let calls = setup.count("calls from")
      try await setup.announce(by: setup.herald(), as: LocalDevice(identity: Identity()))
      let late = setup.herald()
      try await late.following { $0([try FileName("d")]) }
      await late.announce(from: setup.sender)
      #expect(setup.count("calls from") == calls)
      try await setup.announce(by: setup.herald(), as: setup.sender)
      #expect(setup.count("calls from") == calls + 1)
    }
  }
}

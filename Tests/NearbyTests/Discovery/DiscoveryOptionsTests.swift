import NearbySystem
import Testing

@testable import Nearby

@Suite struct DiscoveryOptionsTests {
  private typealias Samples = DiscoverySamples

  @Test func theBackEndIsReadAsPeopleTypeIt() throws {
    let read = try ["Avahi\r", " BUILTIN", "built-in", "auto"].map(DiscoveryOptions.BackEnd.init(setting:))
    #expect(read == [.avahi, .builtIn, .builtIn, .automatic])
    #expect(throws: NearbyError.self) { try DiscoveryOptions.BackEnd(setting: "bonjour") }
  }

  @Test func anUnknownInterfaceIsRefusedWithTheChoices() async {
    let error = await #expect(throws: NearbyError.self) {
      try await withBrowser(for: Samples.type, options: DiscoveryOptions(interfaces: ["no such"])) { _ in }
    }
    #expect(error?.code == .invalidArgument)
    #expect(error?.message.hasPrefix("there is no interface 'no such': choose from lo") == true)
  }

  @Test func aTunnelIsUsedOnlyWhenNamed() {
    var tunnel = Samples.interface("10.8.0.2")
    tunnel.flags.insert(.pointToPoint)
    #expect(DiscoveryOptions().obstacle(to: tunnel) == .tunnel)
    #expect(DiscoveryOptions(interfaces: [tunnel.name]).obstacle(to: tunnel) == nil)
    #expect(DiscoveryOptions(interfaces: ["other"]).obstacle(to: tunnel) == .notChosen)
  }

  @Test(arguments: [("10.0.7.255", true), ("10.0.8.0", false), ("169.254.1.1", true), ("fd00::1", false)])
  func neighboursAreToldByTheirPrefix(host: String, isOnLink: Bool) {
    var interface = Samples.interface()
    interface.subnets = [NetworkInterface.Subnet(address: Samples.address("10.0.1.1"), prefixLength: 21)]
    #expect(interface.isOnLink(Samples.address(host)) == isOnLink)
  }

  @Test func theKernelsListHasLoopback() throws {
    let loopback = try #require(try NetworkInterface.all().first { $0.flags.contains(.loopback) })
    #expect(loopback.subnets.contains(.init(address: Samples.address("127.0.0.1"), prefixLength: 8)))
  }
}

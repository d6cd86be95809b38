import Nearby
import NearbyService
import NearbySystem
import Testing

@testable import NearbyFrontEnd

@Suite struct ReachTests {
  private func network(_ host: String, router: [UInt8]?? = nil, link: UInt32 = 1, index: UInt32 = 2)
    -> JoinedNetwork
  {
    let address = SocketAddress(host: host, port: 0)!
    var interface = NetworkInterface(
      index: index, name: "eth\(index)", flags: [.up, .running],
      subnets: [NetworkInterface.Subnet(address: address, prefixLength: 20)])
    interface.linkChanges = link
    let routers = router.map { [Router(interface: index, address: address, hardwareAddress: $0)] }
    return JoinedNetwork(interface, routers: routers ?? [])
  }

  private func rules(openOn networks: JoinedNetwork...) -> ReachRules {
    var rules = ReachRules()
    rules.see(networks)
    rules.set(.everyone, until: nil)
    return rules
  }

  @Test func aNetworkIsKnownByItsSubnetAndItsRouter() {
    #expect(network("192.168.17.5", router: [1, 2]).marks == ["192.168.16.0/20@0102"])
    #expect(network("192.168.17.5").marks == ["192.168.16.0/20@eth2"])
    #expect(network("192.168.17.5", router: .some(nil)).marks == [])
    #expect(network("169.254.1.1").marks == [])
  }

  @Test func aStrangeNetworkIsClosedWhileItLacksItsRouteOrItsRouter() {
    var rules = rules(openOn: network("10.0.0.5"))
    let now = ContinuousClock.now
    for step in [nil, .some(nil), [9]] as [[UInt8]??] {
      rules.see([network("10.0.0.5", router: step, link: 2)], at: now)
      #expect(rules.exposure(besides: nil) == .nowhere)
    }
    rules.see([network("10.0.0.5", link: 3)], at: now)
    rules.see([network("10.0.0.5", link: 3)], at: now + FrontEndLimits.routerWait)
    #expect(rules.isOpenHere)
  }

  @Test func aSilentRouterClosesNothingButAnotherDoes() {
    var rules = rules(openOn: network("10.0.0.5", router: [1]))
    rules.see([network("10.0.0.5", router: .some(nil))], at: .now)
    #expect(rules.isOpenHere)
    rules.see([network("10.0.0.5", router: [2])], at: .now)
    #expect(!rules.isOpenHere)
  }

  @Test func aBareCableIsOpenUntilItIsPulled() {
    var rules = rules(openOn: network("169.254.1.1"))
    #expect(rules.isOpenHere && rules.open.awaitsFirst)
    rules.see([network("169.254.1.1", link: 2)])
    #expect(!rules.isOpenHere)
  }

  @Test func theContainersNetworkDoesNotOpenTheRadioInACafe() {
    let containers = network("172.17.0.1", index: 3)
    var rules = rules(openOn: network("10.0.0.5", router: [1]), containers)
    rules.see([network("10.0.0.5", router: [2], link: 2), containers])
    #expect(rules.exposure(besides: nil) == .only([containers.attachment], radios: false))
  }

  @Test func aTimeOpensOnlyTheNetworkOnWhichItWasSet() {
    var rules = rules(openOn: network("10.0.0.5", router: [1]))
    rules.see([network("10.0.0.5", router: [2], link: 2)])
    rules.set(.everyone, until: .now + .seconds(60))
    #expect(rules.isOpenHere)
    rules.see([network("10.0.0.5", router: [3], link: 3)])
    #expect(!rules.isOpenHere)
  }
}

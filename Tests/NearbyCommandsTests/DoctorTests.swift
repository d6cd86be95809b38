import Nearby
import NearbySystem
import Testing

@testable import NearbyFrontEnd

/// The verdicts for facts that the system tests cannot arrange.
@Suite struct DoctorTests {
  private func interface(_ name: String, _ flags: NetworkInterface.Flags = [.up, .running, .multicast])
    -> NetworkInterface
  {
    let subnet = NetworkInterface.Subnet(
      address: SocketAddress(ip: [10, 0, 0, 1], port: 0)!, prefixLength: 24)
    return NetworkInterface(index: 2, name: name, flags: flags, subnets: [subnet])
  }

  private func trial(on name: String, heardOthers: Bool) -> MulticastTrial {
    var trial = MulticastTrial(on: interface(name))
    (trial.heardItself, trial.heardOthers) = (true, heardOthers)
    return trial
  }

  private func findings(on subject: Finding.Subject, of examination: Examination) -> [Finding] {
    examination.findings.filter { $0.subject == subject }
  }

  @Test func idleInterfacesAreExplainedOnlyWhenNoneWorks() {
    var examination = Examination()
    examination.interfaces = [interface("wlan0", []), interface("wg0", [.up, .running, .pointToPoint])]
    let alone = findings(on: .interfaces, of: examination)
    #expect(alone.map(\.verdict) == [.problem, .warning, .warning])
    #expect(alone.dropFirst().map(\.message) == ["wlan0 is switched off", "wg0 is a tunnel"])
    examination.interfaces.append(interface("eth0"))
    #expect(findings(on: .interfaces, of: examination).map(\.message) == ["eth0 is in use, with 10.0.0.1"])
  }

  @Test func aSilentInterfaceIsSuspectOnlyWhenAllAre() {
    var examination = Examination()
    examination.multicast = [trial(on: "docker0", heardOthers: false)]
    #expect(findings(on: .multicast, of: examination).map(\.verdict) == [.warning])
    examination.multicast.append(trial(on: "eth0", heardOthers: true))
    #expect(findings(on: .multicast, of: examination).map(\.verdict) == [.ok, .ok])
  }

  @Test(arguments: [
    (AvahiTrial.works, Finding.Verdict.ok), (.absent, .problem), (.fails(reason: ""), .problem),
  ])
  func aPortThatIsNotSharedMattersUnlessAvahiDoesTheWork(avahi: AvahiTrial, verdict: Finding.Verdict) {
    var examination = Examination(multicast: [MulticastTrial(on: interface("eth0"))], avahi: avahi)
    examination.multicast[0].problem = NearbyError(.systemFailure, "in use")
    #expect(findings(on: .multicast, of: examination).map(\.verdict) == [verdict])
  }

  @Test(arguments: [(Examination.Firewall.ufw, "ufw allow 4000/tcp"), (.firewalld, "--add-port=4000/tcp")])
  func aFirewallGetsItsOwnCommand(firewall: Examination.Firewall, command: String) {
    let advice = findings(on: .firewall, of: Examination(port: 4000, firewall: firewall)).first?.advice
    #expect(advice?.contains(command) == true)
  }

  @Test(arguments: [
    (true, NearbyError.Code.identityMismatch, "bob is seen, but another key answers at its address"),
    (true, .unreachable, "bob is seen, but cannot be reached: why"),
    (false, .unreachable, "no receiver is nearby"),
  ])
  func aReceiverThatFailsIsReportedOnlyIfItIsSeen(isSeen: Bool, code: NearbyError.Code, message: String) {
    let receiver = Examination.DialledReceiver(
      name: "bob", addresses: [], isSeen: isSeen, outcome: .failure(NearbyError(code, "why")))
    #expect(findings(on: .peers, of: Examination(receivers: [receiver])).map(\.message) == [message])
  }
}

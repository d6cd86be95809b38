import Nearby
import NearbyRadio
import NearbyService
import NearbySystem

/// Turns the facts into verdicts and advice, with no I/O.
extension Examination {
  var findings: [Finding] {
    let local = interfaceFindings + multicast.map(finding) + [avahiFinding, portFinding]
    return local + [firewallFinding, bluetoothFinding, wifiFinding].compactMap { $0 }
      + ownReceivers.map(finding) + peerFindings + [Self.quickShareFinding]
  }

  private func finding(about status: ProgramStatus) -> Finding {
    let isKeptOut = status.limitedBy == nil && status.visibilityAdvice != nil
    return Finding(
      .visibility, isKeptOut ? .warning : .ok, "the receiver '\(status.name)' is \(status.reach)",
      advice: isKeptOut ? "To let others here see it and ask, run: nearpeer visible everyone" : nil)
  }

  /// Nothing here can tell that this is the cause, so it is always said.
  private static let quickShareFinding: Finding = Finding(
    .quickshare, .ok,
    "a Pixel 9 or later leaves Wi-Fi while its send screen is open, so it cannot list 'nearrecv --quickshare'",
    advice: "Have it upload to 'nearrecv --web'; on a Galaxy, switch off 'Share with Apple devices'. "
      + "'nearsend --qr' still sends to it.")

  private var interfaceFindings: [Finding] {
    let used = networks.map { interface in
      let hosts = interface.addresses.map(\.host).joined(separator: ", ")
      return Finding(.interfaces, .ok, "\(interface.name) is in use, with \(hosts)")
    }
    // Beside a working interface, an idle one is nothing to report, unless it was asked for.
    let unused = interfaces.filter { used.isEmpty || options.interfaces.contains($0.name) }
      .filter { !$0.flags.contains(.loopback) }
      .compactMap { interface in options.obstacle(to: interface).map { finding(about: interface.name, $0) } }
    guard used.isEmpty else { return used + unused }
    let none = Finding(
      .interfaces, hasRadio ? .warning : .problem, "no interface leads to other machines",
      advice:
        "Join a network, or plug a cable straight into the other machine\(options.usesRadio ? "" : FailureCause.radioHint)."
    )
    return [none] + unused
  }

  private func finding(about name: String, _ obstacle: DiscoveryOptions.Obstacle) -> Finding {
    let (state, advice): (String, String?) =
      switch obstacle {
      case .notChosen: ("is left out by --interface", "Drop that option, here and in the config file.")
      case .down: ("is switched off", "Run: sudo ip link set \(name) up")
      case .noLink: ("has no link", "Plug in its cable, or join a Wi-Fi network.")
      case .port: ("is part of a bridge or a bond, which stands in for it", nil)
      case .tunnel: ("is a tunnel", "Send through it by address, or try --interface \(name).")
      case .noMulticast: ("cannot multicast", "Send through it by address: nearsend --to ADDRESS")
      case .noAddress: ("has no address", "Turn on IPv6 or DHCP for it; a link-local address is enough.")
      }
    return Finding(.interfaces, .warning, "\(name) \(state)", advice: advice)
  }

  private func finding(about trial: MulticastTrial) -> Finding {
    let name = trial.interface.name
    if let problem = trial.problem {
      guard avahi != .works || options.backEnd == .builtIn else {
        return Finding(
          .multicast, .ok, "multicast on \(name) is left to Avahi, which does not share its port")
      }
      return Finding(
        .multicast, .problem, problem.message,
        advice: "Find the program that holds it (sudo ss -ulpn sport = 5353), and have it share or stop.")
    }
    if trial.heardOthers { return Finding(.multicast, .ok, "multicast on \(name) brings in other machines") }
    guard trial.heardItself else {
      return Finding(
        .multicast, .problem, "multicast on \(name) is blocked on this machine",
        advice: opening("UDP port 5353"))
    }
    // A quiet container bridge beside a lively LAN is as it should be.
    guard !multicast.contains(where: \.heardOthers) else {
      return Finding(.multicast, .ok, "multicast on \(name) works here, but nobody else is there")
    }
    return Finding(
      .multicast, .warning, "multicast on \(name) works here, but no other machine was heard",
      advice: "If nearrecv runs on another, its firewall or the network blocks multicast, as guest Wi-Fi "
        + "often does. Run this doctor there, or send by address: nearsend --to ADDRESS")
  }

  private var avahiFinding: Finding {
    let variable = DiscoveryOptions.variable
    switch (avahi, options.backEnd) {
    case (_, .builtIn):
      return Finding(.avahi, .ok, "the built-in responder is used, as \(variable) asks")
    case (.works, _):
      return Finding(.avahi, .ok, "avahi-daemon runs and publishes")
    case (.absent, .avahi):
      return Finding(
        .avahi, .problem, "\(variable) asks for avahi-daemon, which does not run",
        advice: "Unset \(variable), or start the daemon.")
    case (.fails(let reason), .avahi):
      return Finding(.avahi, .problem, reason, advice: "Unset \(variable), to use the built-in responder.")
    case (.absent, _):
      return Finding(.avahi, .ok, "avahi-daemon does not run, so the built-in responder is used")
    case (.fails(let reason), _):
      return Finding(.avahi, .ok, "the built-in responder is used (\(reason))")
    }
  }

  private var portFinding: Finding {
    if isPortFree { return Finding(.port, .ok, "TCP port \(port) is free for nearrecv") }
    let holder = receivers.first { receiver in
      guard let address = try? receiver.outcome.get() else { return false }
      return address.port == port && isLocal(address)
    }
    if let holder { return Finding(.port, .ok, "TCP port \(port) is served by \(holder.name)") }
    return Finding(
      .port, .warning, "TCP port \(port) is held by a hidden nearrecv or another program",
      advice: "A new nearrecv needs another port, which a firewall may not allow: choose it with --port.")
  }

  private var firewallFinding: Finding? {
    firewall.map {
      Finding(
        .firewall, .warning, "\($0.rawValue) is active, and may keep senders out",
        advice: opening("TCP port \(port) (\(Role.sharer.defaultPort) for a share) and UDP port 5353"))
    }
  }

  private var peerFindings: [Finding] {
    let found = receivers.compactMap(finding)
    guard found.isEmpty else { return found }
    return [
      Finding(
        .peers, .warning, Finding.nobodyNearby,
        advice:
          "Start nearrecv on the other machine, \(hasRadio ? "with --radio" : "on the same network") and without --hidden. If it runs there, see 'nearpeer visible' there."
      )
    ]
  }

  /// Nil for a remembered receiver that is simply away.
  private func finding(about receiver: DialledReceiver) -> Finding? {
    switch (receiver.outcome, receiver.isSeen) {
    case (.success(let address), _) where receiver.sharesOurID:
      return Finding(
        .peers, .problem, "\(receiver.name) at \(address) is another host with this device's ID",
        advice: "Its key was copied, so each can pass for the other. On one of them, run: nearpeer id --renew"
      )
    case (.success(let address), true):
      return Finding(.peers, .ok, "\(receiver.name) answers at \(address)")
    case (.success(let address), false):
      return Finding(
        .peers, .warning, "\(receiver.name) is not seen, but answers at its last address, \(address)",
        advice: "It is hidden, or multicast does not pass. Sending by name works until its address changes.")
    case (.failure(let error), true) where error.code == .identityMismatch:
      return Finding(
        .peers, .problem, "\(receiver.name) is seen, but another key answers at its address",
        advice: "If it has just been restarted, try again in 15 s. Otherwise send with --verify.")
    case (.failure(let error), true) where receiver.addresses.allSatisfy { $0.socketAddress == nil }:
      return Finding(
        .peers, .problem, "\(receiver.name) is seen, but cannot be reached: \(error.message)",
        advice: "Move closer to it, and try again.")
    case (.failure(let error), true):
      let port = receiver.addresses.first?.port ?? port
      return Finding(
        .peers, .problem, "\(receiver.name) is seen, but cannot be reached: \(error.message)",
        advice: "Allow TCP port \(port) in the firewall of that machine; 'nearpeer doctor' there says how.")
    case (.failure, false):
      return nil
    }
  }

  func isLocal(_ address: PeerAddress) -> Bool {
    interfaces.flatMap(\.addresses).contains { $0.ip == address.socketAddress?.ip }
  }

  private func opening(_ ports: String) -> String {
    let command =
      switch firewall {
      case .ufw: ": sudo ufw allow \(port)/tcp && sudo ufw allow 5353/udp"
      case .firewalld:
        ": sudo firewall-cmd --permanent --add-port=\(port)/tcp --add-service=mdns && sudo firewall-cmd --reload"
      case nil: " in this machine's firewall; 'sudo nft list ruleset' shows its rules."
      }
    return "Allow \(ports)\(command)"
  }
}

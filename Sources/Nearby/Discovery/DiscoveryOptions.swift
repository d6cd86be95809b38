package import NearbySystem

/// How and where peers are announced and looked for.
public struct DiscoveryOptions: Hashable, Sendable {
  /// What speaks multicast DNS. Peers find each other whichever each of them uses.
  public struct BackEnd: Hashable, Sendable, CustomStringConvertible {
    /// `automatic`, `avahi` or `builtin`.
    public let description: String

    /// Avahi where its daemon runs, and the built-in back end where it is absent, refuses or stops.
    ///
    /// The environment variable `NEARBY_DISCOVERY`, set to `avahi` or `builtin`, replaces this choice.
    public static let automatic: BackEnd = BackEnd(description: "automatic")
    /// Only avahi-daemon. It must work at the start; if it stops later, discovery waits for its return.
    public static let avahi: BackEnd = BackEnd(description: "avahi")
    /// Only the library's own responder and querier, which can run beside any other.
    public static let builtIn: BackEnd = BackEnd(description: "builtin")
  }

  /// What speaks multicast DNS.
  public var backEnd: BackEnd
  /// The names of the interfaces to use, which must exist but need no link yet.
  ///
  /// When empty, every interface that can multicast is used, except point-to-point tunnels.
  public var interfaces: [String]
  /// Where browsers look, and where advertisers listen and are announced, the best first.
  package var media: [Medium] = [.ip]
  /// The networks to which it is confined.
  package var exposure: Exposure = .everywhere

  /// Makes options. The defaults suit nearly every program.
  public init(backEnd: BackEnd = .automatic, interfaces: [String] = []) {
    self.backEnd = backEnd
    self.interfaces = interfaces
  }
}

extension DiscoveryOptions {
  /// Why discovery does not run on an interface.
  package enum Obstacle: Sendable {
    case notChosen, down, noLink, port, tunnel, noMulticast, noAddress
  }

  package static let variable: String = "NEARBY_DISCOVERY"

  var demandsAvahi: Bool { backEnd == .avahi && media.contains(.ip) }

  package func obstacle(to interface: NetworkInterface) -> Obstacle? {
    let (flags, isChosen) = (interface.flags, interfaces.contains(interface.name))
    if !isChosen && !interfaces.isEmpty { return .notChosen }
    if !exposure.covers(interface) { return .notChosen }
    if !flags.contains(.up) { return .down }
    if !flags.contains(.running) { return .noLink }
    // A port has at most the link-local address that it gave itself, unless its master is a VRF.
    if !isChosen && interface.isPort && interface.addresses.allSatisfy(\.isLinkLocal) { return .port }
    if !isChosen && flags.contains(.pointToPoint) { return .tunnel }
    if flags.isDisjoint(with: [.multicast, .loopback]) { return .noMulticast }
    return interface.subnets.isEmpty ? .noAddress : nil
  }

  /// The interfaces on which discovery can run now.
  package func usableInterfaces() throws -> [NetworkInterface] {
    try NetworkInterface.all().filter { obstacle(to: $0) == nil }
  }

  /// The options with the environment's choice of back end, once checked.
  package func resolved() throws -> DiscoveryOptions {
    if !interfaces.isEmpty, let names = try? NetworkInterface.all().map(\.name),
      let unknown = interfaces.first(where: { !names.contains($0) })
    {
      throw NearbyError(
        .invalidArgument, "there is no interface '\(unknown)': choose from \(names.joined(separator: ", "))")
    }
    guard backEnd == .automatic, let setting = CurrentProcess.environment(Self.variable) else { return self }
    var resolved = self
    resolved.backEnd = try BackEnd(setting: String(decoding: setting, as: UTF8.self))
    return resolved
  }
}

extension DiscoveryOptions.BackEnd {
  init(setting: String) throws(NearbyError) {
    switch setting.lowercased().filter({ !$0.isWhitespace }) {
    case "", "auto", "automatic": self = .automatic
    case "avahi": self = .avahi
    case "builtin", "built-in": self = .builtIn
    default:
      throw NearbyError(
        .invalidArgument,
        "\(DiscoveryOptions.variable) is '\(setting)': set it to avahi or builtin, or unset it")
    }
  }
}

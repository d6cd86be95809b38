/// One way to link two radios.
enum WiFiMethod: Equatable {
  /// One end raises an access point, and the other joins it. Either leaves any network that it is on.
  case accessPoint(dialerHosts: Bool, WiFiChannel)
  /// Wi-Fi Direct, which keeps both networks but often fails.
  case direct

  /// The ways to try, in order. Both ends work out the same from the two reports.
  static func plan(dialer: RadioReport, listener: RadioReport) -> [WiFiMethod] {
    let uses = [dialer.use, listener.use]
    let hasDirect = dialer.directAddress != nil && listener.directAddress != nil && !uses.contains(.hosting)
    let direct: [WiFiMethod] = hasDirect ? [.direct] : []
    if uses.contains(.keepsNetwork) { return direct }
    // The listener hosts where it can, since it is the one that a second peer may come to.
    let hosts = [(false, listener, dialer), (true, dialer, listener)]
    let possible = hosts.flatMap { dialerHosts, host, guest in
      WiFiChannel.allCases.filter {
        guest.use != .hosting && host.hostable.contains($0) && guest.joinable.contains($0)
      }
      .map { (dialerHosts: dialerHosts, channel: $0) }
    }
    let accessPoints = [true, false].compactMap { is5GHz in possible.first { $0.channel.is5GHz == is5GHz } }
      .map { WiFiMethod.accessPoint(dialerHosts: $0.dialerHosts, $0.channel) }
    return uses.contains(.mayLeaveNetwork) ? direct + accessPoints : accessPoints + direct
  }
}

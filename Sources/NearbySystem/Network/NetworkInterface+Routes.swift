import CNetlink
import Glibc

extension NetworkInterface {
  /// The indices of the interfaces that have a default route, the system's favourite first.
  package static func withDefaultRoutes() throws(SystemError) -> [UInt32] {
    try RoutingSocket().list(Int(RTM_GETROUTE), matching: rtmsg())
      .filter { $0.header.rtm_dst_len == 0 && $0.header.rtm_type == RTN_UNICAST }
      .map {
        (interface: $0.number(Int(RTA_OIF.rawValue)), metric: $0.number(Int(RTA_PRIORITY.rawValue)) ?? 0)
      }
      .sorted { $0.metric < $1.metric }
      .compactMap(\.interface)
  }
}

extension NetworkInterface.Flags {
  /// Has no neighbours to look up, as with tunnels, mobile data and dummies.
  package static let noNeighbours: Self = Self(rawValue: UInt32(IFF_NOARP))
}

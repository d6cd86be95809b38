import NearbyHTTPServer
import NearbySystem

/// The calls of the protocol that a device makes and serves.
enum LocalSendRoute: String {
  /// Apps up to 1.17 scan a network with the old call.
  case oldInfo = "v1/info"
  case info = "v2/info"
  case register = "v2/register"
  case prepareUpload = "v2/prepare-upload"
  case upload = "v2/upload"
  case cancel = "v2/cancel"

  private static let prefix: String = "/api/localsend/"

  init?(_ request: HTTPRequest) {
    guard request.path.hasPrefix(Self.prefix) else { return nil }
    self.init(rawValue: String(request.path.dropFirst(Self.prefix.count)))
    guard request.method == (self == .info || self == .oldInfo ? "GET" : "POST") else { return nil }
  }

  /// The path and query of a call. Arguments without a value are left out.
  func target(_ arguments: KeyValuePairs<String, String?>) -> String {
    let query = arguments.compactMap { name, value in value.map { "\(name)=\(PercentCoding.encode($0.utf8))" }
    }
    return Self.prefix + rawValue + (query.isEmpty ? "" : "?" + query.joined(separator: "&"))
  }
}

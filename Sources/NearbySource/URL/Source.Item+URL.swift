public import NearbyFiles
import NearbyHTTPClient
import NearbySystem

extension Source.Item {
  /// What an HTTP or HTTPS URL leads to, sent as a file while it downloads, with no copy on this machine.
  ///
  /// This asks the server at once, following redirects, so that the offer can state the size. Where the
  /// server gives a length, byte ranges and a strong validator, the item is as good as a file on disk: it
  /// can be resumed and sent to several peers, and is reported as changed if the resource changes.
  /// Otherwise it is a stream that reads on in this first response, so send it before the server tires of
  /// waiting.
  ///
  /// It needs libcurl at run time, and obeys `http_proxy`, `https_proxy` and `no_proxy`. The peer never
  /// sees the URL.
  ///
  /// - Parameters:
  ///   - url: A URL that begins with `http://` or `https://`.
  ///   - name: The file's name. The default is the last part of the URL's path, or else `download`.
  /// - Throws: `NearbyError` with the code `invalidArgument` for any other URL, `unreadableSource` when the
  ///   server cannot be reached, is not trusted or answers with an error, or `systemFailure` without libcurl.
  public static func url(_ url: String, named name: FileName? = nil) async throws -> Source.Item {
    let name = name ?? FileName(endOf: url)
    do {
      var options = HTTPClient.Options()
      (options.followsRedirects, options.usesProxy) = (true, true)
      let client = try HTTPClient(options)
      let exchange = try client.start(HTTPClientRequest(url))
      let response = try await exchange.response()
      guard response.status == 200 else {
        throw NearbyError(
          .unreadableSource, "cannot fetch \(name): the server's status is \(response.status)")
      }
      let source: any Content =
        if let version = ResourceVersion(response) {
          RangedContent(url: url, version: version, client: client)
        } else {
          StreamContent { try await exchange.read(into: $0) }
        }
      let attributes = Attributes(permissions: 0o666, modified: response.date("last-modified"))
      return content(source, named: name, size: response.length, attributes: attributes)
    } catch let error as HTTPClientError {
      let code: NearbyError.Code =
        switch error.kind {
        case .invalidRequest: .invalidArgument
        case .unavailable: .systemFailure
        default: .unreadableSource
        }
      throw NearbyError(code, "cannot fetch \(name): \(error)", cause: error)
    }
  }
}

extension FileName {
  /// The last part of a URL's path, with its percent escapes undone.
  init(endOf url: String) {
    let address = url.utf8.prefix { $0 != UInt8(ascii: "?") && $0 != UInt8(ascii: "#") }
    let lastPart = Array(address).split(separator: BytePath.separator).dropFirst(2).last ?? []
    self = (try? FileName(bytes: PercentCoding.decode(lastPart))) ?? FileName(checked: Array("download".utf8))
  }
}

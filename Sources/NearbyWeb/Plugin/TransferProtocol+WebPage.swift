import Nearby
public import NearbyService
import NearbySystem
import NearbyTransfer

extension ProtocolName {
  /// A web page, for browsers and curl.
  public static let web: ProtocolName = ProtocolName(rawValue: "web")
}

extension TransferProtocol {
  /// A web page on port 24817 for a receiver and 24820 for a sender, or on any free one if that is taken.
  public static var webPage: TransferProtocol { webPage(port: nil) }

  /// A web page on the LAN: a receiver's takes uploads, and a sender's offers what it serves.
  ///
  /// Its secret address comes in a `listening` event, with its self-signed certificate, of which a browser warns.
  /// A visitor is always a stranger.
  ///
  /// - Parameters:
  ///   - port: Its port, which must be free.
  ///   - usesHTTPS: Without it, others on the network can read and alter what passes, the address included.
  public static func webPage(port: UInt16?, usesHTTPS: Bool = true) -> TransferProtocol {
    var options = WebPageOptions(port: port)
    options.usesHTTPS = usesHTTPS
    return webPage(options)
  }

  package static func webPage(_ options: WebPageOptions) -> TransferProtocol {
    var way = TransferProtocol(.web)
    way.makeListener = { context in
      let page = try await WebPage(
        options, of: context.device, on: context.options.discovery,
        usualPort: WebLimits.uploadPort, tokenFile: .uploadPageToken)
      return UploadListener(page: page, context: context)
    }
    way.serve = { source, context in
      guard source.streams.isEmpty else {
        throw NearbyError(
          .invalidArgument,
          "a page can be opened many times, but a stream read only once; save it as a file first",
          cause: FailureCause.protocolLacks([]))
      }
      try await WebPage(
        options, of: context.device, on: context.options.discovery, usualPort: WebLimits.sendPort,
        tokenFile: nil
      )
      .offer(
        source, until: options.endsWhenTaken ? Remainder(of: source.manifest) : nil, from: context.device,
        sending: context.options.transfer, events: context.events)
    }
    return way
  }
}

extension RemoteDevice {
  init(_ visitor: Visitor) {
    self.init(name: visitor.name, id: nil, protocolName: .web, addresses: [PeerAddress(visitor.address)])
  }
}

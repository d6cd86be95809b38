import Nearby
public import NearbyService
import NearbySystem
import NearbyTransfer

extension ProtocolName {
  /// A web page, for browsers and curl.
  public static let web: ProtocolName = ProtocolName(rawValue: "web")
}

extension TransferProtocol {
  /// A web page on port 24817, or on any free one if that is taken.
  public static var webPage: TransferProtocol { webPage(port: nil) }

  /// A web page on the LAN: a receiver's takes uploads, and a sender's offers what it publishes.
  ///
  /// Its secret address comes in a `listening` event. It is plain HTTP, and a visitor is always a stranger.
  ///
  /// - Parameter port: Its port, which must be free.
  public static func webPage(port: UInt16?) -> TransferProtocol {
    var way = TransferProtocol(.web)
    way.makeListener = { context in
      UploadListener(page: try WebPage(port: port, on: context.options.discovery), context: context)
    }
    way.publish = { source, context in try await publish(source, port: port, context: context) }
    return way
  }

  private static func publish(_ source: Source, port: UInt16?, context: SendingContext) async throws {
    guard source.streams.isEmpty else {
      throw NearbyError(
        .invalidArgument,
        "a page can be opened many times, but a stream read only once; save it as a file first",
        cause: FailureCause.protocolLacks([]))
    }
    var options = DownloadSite.Options()
    options.rateLimit = context.options.transfer.rateLimit
    options.compresses = context.options.transfer.compression != .off
    let site = DownloadSite(source, from: context.device.name, options: options) { visitor, offer in
      let details = Transfer.Details(offer: offer, peer: RemoteDevice(visitor))
      return DownloadWatcher(transfer: Transfer(.outgoing, details, events: context.events))
    }
    try await WebPage(port: port, on: context.options.discovery).serve(site, reportingTo: context.events) {
      try await Promise<Void>().value
    }
  }
}

/// A server on the LAN's address.
private struct WebPage: Sendable {
  private let server: WebServer
  private let isLoopback: Bool

  init(port: UInt16?, on discovery: DiscoveryOptions) throws {
    let address = try LANAddress.find(on: discovery.interfaces)
    server = try WebServer(at: address, port: port)
    isLoopback = address.isLoopback
  }

  func serve(_ site: some Site, reportingTo events: EventSink, while body: () async throws -> Void)
    async throws
  {
    try await server.serve(site) {
      events.send(.listening(Endpoint(.web, port: server.port, url: server.url)))
      events.send(.notice("the page is plain HTTP: others on the network can read and alter what passes"))
      if isLoopback {
        events.send(
          .notice("only this machine can open it; for others, join a network or choose an interface"))
      }
      try await body()
    }
  }
}

private struct UploadListener: OfferListener {
  let page: WebPage
  let context: ReceivingContext

  func listen(while body: () async throws -> Void) async throws {
    let site = UploadSite(to: context.device.name) { visitor, contents in
      let accepted = try await context.admit(contents.offer, from: RemoteDevice(visitor))
      return (accepted.receiver(of: contents), UploadWatcher(accepted: accepted, text: contents.offer.text))
    }
    try await page.serve(site, reportingTo: context.events, while: body)
  }
}

private struct UploadWatcher: TransferWatcher {
  let accepted: AcceptedTransfer
  let text: String?

  func handle(_ event: TransferEvent) { accepted.transfer.forward(event) }

  func watch(_ transfer: () async throws -> TransferSummary) async {
    await accepted.run {
      let summary = try await transfer()
      if let text { try accepted.deliver(text) }
      return summary
    }
  }
}

private struct DownloadWatcher: TransferWatcher {
  let transfer: Transfer

  func handle(_ event: TransferEvent) { transfer.forward(event) }

  /// A download runs in its request's task, so that is what a stop cancels.
  func watch(_ download: () async throws -> TransferSummary) async {
    await withUnsafeCurrentTask { task in
      let running = Locked(task)
      defer { running.withLock { $0 = nil } }
      transfer.whenStopped { _ in running.withLock { $0?.cancel() } }
      transfer.report(.offered)
      transfer.end(with: await Result(awaiting: download))
    }
  }
}

extension RemoteDevice {
  fileprivate init(_ visitor: Visitor) { self.init(name: visitor.name, id: nil, protocolName: .web) }
}

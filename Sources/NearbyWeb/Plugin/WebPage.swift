import Nearby
import NearbyHTTPServer
import NearbyService
import NearbySystem

/// A server on the LAN's address, under a device's certificate and token.
struct WebPage: Sendable {
  let server: WebServer

  private let certificate: Endpoint.Certificate?
  private let isKept: Bool
  private let isLoopback: Bool

  /// `tokenFile` is where this page's address is kept, if it can be.
  init(
    _ options: WebPageOptions, of device: LocalDevice, on discovery: DiscoveryOptions,
    usualPort: UInt16, tokenFile: SettingsFolder.KeyFile?
  ) async throws {
    let address = try LANAddress.find(on: discovery.interfaces)
    let lasting = options.address == .newForEachRun ? nil : tokenFile
    let certificate =
      options.usesHTTPS ? try await Self.certificate(of: device, mustLast: lasting != nil) : nil
    // The port comes first: a token must not be renewed by a run that cannot serve it.
    let http = try Self.bind(
      address, port: options.port ?? usualPort, orAny: options.port == nil && lasting == nil,
      under: certificate)
    var token = AccessToken()
    if let lasting {
      guard let path = device.path(of: lasting) else {
        throw NearbyError(.invalidArgument, "a device without a settings folder cannot keep an address")
      }
      token = try await .stored(at: path, renewing: options.address == .renewed)
    }
    server = WebServer(http, at: address, token: token, isEncrypted: certificate != nil)
    self.certificate = certificate.map { Endpoint.Certificate(fingerprint: $0.fingerprint, pin: $0.pin) }
    (isKept, isLoopback) = (lasting != nil, address.isLoopback)
  }

  func serve(_ site: some Site, reportingTo events: EventSink, while body: () async throws -> Void)
    async throws
  {
    let isExposed = Locked(false)
    try await server.serve(site) { visitor in
      guard !isExposed.withLock({ exchange(&$0, with: true) }) else { return }
      let cure = isKept ? "renew the address, and bookmark it anew" : "a new run has a new one"
      events.send(
        .notice("\(visitor.name) used http://, so others on the network may have seen the address; \(cure)"))
    } while: {
      var endpoint = Endpoint(.web, port: server.port, url: server.url)
      endpoint.certificate = certificate
      events.send(.listening(endpoint))
      if certificate == nil {
        events.send(.notice("the page is plain HTTP: others on the network can read and alter what passes"))
      }
      if isLoopback {
        events.send(
          .notice("only this machine can open it; for others, join a network or choose an interface"))
      }
      try await body()
    }
  }

  /// Where none can be stored, one for this run does as well, unless visitors are to come back.
  private static func certificate(of device: LocalDevice, mustLast: Bool) async throws
    -> SelfSignedCertificate
  {
    do {
      return try await .of(.page, storedAt: device.path(of: .pageCertificate))
    } catch let error as NearbyError where error.cause is SystemError && !mustLast {
      return try await .of(.page, storedAt: nil)
    }
  }

  private static func bind(
    _ address: SocketAddress, port: UInt16, orAny takesAny: Bool, under certificate: SelfSignedCertificate?
  )
    throws -> HTTPServer
  {
    var options = HTTPServerOptions(
      port: port, address: address, certificate: certificate)
    do {
      return try HTTPServer(options)
    } catch let error as NearbyError where error.code == .portInUse && takesAny {
      options.port = 0
      return try HTTPServer(options)
    }
  }
}

extension SelfSignedCertificate.Profile {
  /// Browsers take no Ed25519, so the device's own key will not do.
  static let page: Self = Self(subject: "Nearby", keyType: .p256, fileTitle: "nearby-web")
}

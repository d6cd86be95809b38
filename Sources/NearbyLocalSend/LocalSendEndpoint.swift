import Nearby
import NearbyHTTPClient
import NearbyHTTPServer
import NearbySystem

/// This program as a LocalSend device: its HTTPS port, what it says of itself, and its calls to others.
///
/// A sender needs one too, since devices answer its search, and cancel, by calling it.
struct LocalSendEndpoint: Sendable {
  let info: DeviceInfo
  let server: HTTPServer
  private let certificate: SelfSignedCertificate

  /// - Parameters:
  ///   - name: What others show.
  ///   - nearbyID: A receiver's ID in our own protocol. Without one, the endpoint only sends.
  ///   - certificate: What it shows as a server and as a client.
  ///   - address: Where to listen. Nil is every address.
  ///   - port: Where to listen. 0 is any free port.
  init(
    name: String, nearbyID: DeviceID?, certificate: SelfSignedCertificate, address: SocketAddress?,
    port: UInt16
  ) throws {
    // Better now than at the first call.
    _ = try HTTPClient()
    var options = HTTPServerOptions(port: port, address: address, certificate: certificate)
    options.asksForCertificate = true
    self.certificate = certificate
    server = try HTTPServer(options)
    info = DeviceInfo(
      alias: name, version: "2.2",
      deviceModel: nearbyID == nil ? DeviceInfo.senderModel : DeviceInfo.receiverModel,
      deviceType: "headless", fingerprint: certificate.fingerprint.hex.uppercased(), port: server.port,
      protocol: "https", download: false, nearbyId: nearbyID?.description)
  }

  /// Programs of one user share a certificate, but not a port.
  func isOwn(_ other: DeviceInfo) -> Bool { other.fingerprint == info.fingerprint && other.port == info.port }

  /// Calls that reach only the holder of the device's certificate, if it uses one.
  func client(to device: LocalSendDevice, at address: SocketAddress) throws -> DeviceClient {
    try client(at: address, trust: device.fingerprint.map { .pinned($0.bytes) })
  }

  /// Asks whoever listens at `address` who it is. The fingerprint is that of the certificate that it showed.
  func device(at address: SocketAddress) async throws -> LocalSendDevice {
    var client = try self.client(at: address, trust: .anyone)
    var reply: DeviceClient.Reply
    // Unlike `register`, this leaves no record of a port that will soon be closed.
    do {
      reply = try await client.info()
    } catch let error as HTTPClientError where error.kind == .unreachable {
      // A port serves either HTTPS or HTTP, and nothing but trying tells which.
      client = try self.client(at: address, trust: nil)
      reply = try await client.info()
    }
    // The protocol calls `info` a means of debugging, and so not every program serves it.
    if reply.status != 200 {
      reply = try await client.call(.register, body: info.json, within: LocalSendLimits.callTime)
    }
    guard reply.status == 200, let other = try? DeviceInfo(json: reply.body), !other.onlySends else {
      throw NearbyError(.unreachable, "what listens there is not a LocalSend receiver")
    }
    return LocalSendDevice(
      other, fingerprint: reply.certificateDigest.flatMap(DeviceID.init(bytes:)), at: address)
  }

  /// Answers `register`, and tells `note` who called.
  func register(_ request: HTTPRequest, note: (DeviceInfo) -> Void = { _ in }) async -> HTTPResponse {
    do {
      note(try DeviceInfo(json: await request.body(limit: LocalSendLimits.descriptionBytes)))
      return HTTPResponse(json: info)
    } catch {
      return HTTPResponse(400, error: "\(error)")
    }
  }

  /// Without `trust`, the calls are plain HTTP.
  private func client(at address: SocketAddress, trust: HTTPClient.Trust?) throws -> DeviceClient {
    var options = HTTPClient.Options()
    options.trust = trust ?? .anyone
    options.credentials = (certificate.certificatePEM, certificate.keyPEM)
    options.connectTime = LocalSendLimits.callTime
    return DeviceClient(http: try HTTPClient(options), address: address, isEncrypted: trust != nil)
  }
}

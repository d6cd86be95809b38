import Nearby
import NearbyHTTPClient
import NearbySystem
import NearbyTransfer

/// One transfer to a LocalSend device: the offer, the PIN if one is asked for, and the uploads.
struct OutgoingSession: Sendable {
  struct Options: Sendable {
    /// A folder to put before every name.
    var folder: RelativePath?
    /// How long the other user has to answer. Nil is for ever.
    var timeout: Duration?
    /// Gives the PIN, when the device asks for one, or throws. It is told how many have been wrong.
    var pin: @Sendable (_ misses: Int) async throws -> String = { _ in
      throw NearbyError(.declined, "the device asks for a PIN")
    }
    /// Called once the device has accepted, with the address at which it proved its certificate.
    var onAcceptance: @Sendable (SocketAddress) async -> Void = { _ in }

    init() {}
  }

  private let transfer: ForeignSender
  private let device: LocalSendDevice
  private let sender: LocalSendSender
  private let options: Options

  /// A transfer that holds a message sends nothing else, as the protocol has no form for both.
  init(
    _ transfer: ForeignSender, to device: LocalSendDevice, from sender: LocalSendSender, options: Options
  ) {
    self.transfer = transfer
    self.device = device
    self.sender = sender
    self.options = options
  }

  /// Files that fail do not throw. However it ends, the device is not left waiting.
  ///
  /// - Throws: `NearbyError`: `unreachable`, `identityMismatch` (and then nothing was sent), `declined`,
  ///   `timedOut`, `cancelledByPeer`, `noSpace`, `tooLarge`, `protocolViolation` or `linkLost`.
  func run(onEvent: @escaping @Sendable (TransferEvent) -> Void) async throws -> TransferSummary {
    let fileList = try await list(Array(transfer.indices))
    guard !fileList.files.isEmpty || !fileList.omissions.isEmpty || !fileList.changed.isEmpty else {
      throw NearbyError(.unreadableSource, "there is no file to send, and LocalSend has no empty folders")
    }
    var changed = try await send(fileList) { transfer.start(onEvent: onEvent) }
    // An offer fixes each file's size and checksum, so a file that has changed needs another.
    while case let due = try await lookAgain(at: changed), !due.isEmpty {
      transfer.notice("offering again what has changed while it was being sent")
      changed = try await send(list(due)) {}
    }
    return transfer.finish()
  }

  private func list(_ indices: [Int]) async throws -> OutgoingFileList {
    try await withOwnThread(named: "nearby-list") {
      if let text = transfer.offer.text { return OutgoingFileList(message: text) }
      return try await OutgoingFileList(indices, of: transfer, below: options.folder)
    }
  }

  /// Runs one session, and returns the files that have changed.
  private func send(_ fileList: OutgoingFileList, onStart: () -> Void) async throws -> [Int] {
    func start() {
      onStart()
      fileList.notices.forEach(transfer.notice)
      for omission in fileList.omissions {
        transfer.report(omission.index, .failed, reason: omission.reason)
      }
    }
    guard !fileList.files.isEmpty else {
      start()
      return fileList.changed
    }
    let (client, permit) = try await offer(
      PrepareUploadRequest(info: sender.introduction, files: fileList.files).json)
    await options.onAcceptance(client.address)
    start()
    return try await sender.watching(permit.sessionId, at: client.address) { cancellation in
      let uploader = Uploader(
        fileList, of: transfer, to: device.name, permit: permit, client: client, cancellation: cancellation)
      return try await fileList.changed + uploader.run()
    }
  }

  /// Returns the files that may be tried again. The others fail.
  private func lookAgain(at changed: [Int]) async throws -> [Int] {
    guard !changed.isEmpty else { return [] }
    return try await withOwnThread(named: "nearby-list") {
      var due: [Int] = []
      for index in changed.sorted() {
        do {
          try await transfer.lookAgain(at: index)
          due.append(index)
        } catch let problem as SourceProblem {
          transfer.report(index, .failed, reason: problem.description)
        }
      }
      return due
    }
  }

  /// Tries each address until one shows the right certificate.
  private func offer(_ json: [UInt8]) async throws -> (DeviceClient, PrepareUploadResponse) {
    var failure = NearbyError(.unreachable, "\(device.name) has no address")
    for address in device.addresses {
      let client = try sender.endpoint.client(to: device, at: address)
      do {
        return (client, try await offer(json, to: client))
      } catch let error as HTTPClientError where error.kind == .untrusted {
        failure = NearbyError(
          .identityMismatch,
          "the device at \(address) does not hold the certificate that \(device.name) announced; nothing was sent"
        )
      } catch let error as HTTPClientError where error.kind == .unreachable {
        guard failure.code != .identityMismatch else { continue }
        failure = NearbyError(
          .unreachable, "cannot reach \(device.name): \(error); check that LocalSend is open there",
          cause: error)
      } catch let error as HTTPClientError {
        guard error.kind == .timedOut else { throw NearbyError(losing: device.name, error) }
        await client.cancel(session: nil)
        throw NearbyError(.timedOut, "\(device.name) did not answer the offer in time; see --timeout")
      } catch is CancellationError {
        // Some versions notice only this call, others only the closed connection.
        await client.cancel(session: nil)
        throw CancellationError()
      }
    }
    throw failure
  }

  private func offer(_ json: [UInt8], to client: DeviceClient) async throws -> PrepareUploadResponse {
    var (pin, misses): (String?, Int) = (nil, 0)
    while true {
      let reply =
        if transfer.offer.text != nil, device.showsMessages {
          try await client.show(message: json, pin: pin, within: options.timeout)
        } else {
          try await client.call(.prepareUpload, ["pin": pin], body: json, within: options.timeout)
        }
      switch reply.status {
      case 200:
        guard let permit = try? PrepareUploadResponse(json: reply.body) else {
          throw NearbyError(.protocolViolation, "\(device.name) answered the offer with something unreadable")
        }
        return permit
      case 204:
        return PrepareUploadResponse(sessionId: "", files: [:])
      case 401:
        if pin != nil { misses += 1 }
        pin = try await options.pin(misses)
      default:
        throw NearbyError(refusal: reply, by: device.name)
      }
    }
  }
}

extension NearbyError {
  init(refusal reply: DeviceClient.Reply, by name: String) {
    switch reply.status {
    case 403: self.init(.declined, "\(name) declined: \(reply.reason)")
    case 409: self.init(.declined, "\(name) is busy; close its last transfer there, and send again")
    case 429: self.init(.declined, "\(name) has had too many wrong PINs; restart LocalSend there")
    case 413: self.init(.tooLarge, "\(name) stopped: \(reply.reason)")
    case 507: self.init(.noSpace, "\(name) stopped: \(reply.reason)")
    default: self.init(.cancelledByPeer, "\(name) stopped: \(reply.reason)")
    }
  }

  init(losing name: String, _ error: HTTPClientError) {
    if error.kind == .badResponse {
      self.init(.protocolViolation, "\(name) broke the protocol: \(error)", cause: error)
    } else {
      self.init(
        .linkLost, "lost the link to \(name): \(error); LocalSend cannot resume, so send again", cause: error)
    }
  }
}

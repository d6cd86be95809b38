import Nearby
import NearbyHTTPClient
import NearbySystem
import NearbyTransfer

/// Uploads the files that a device has accepted, a few at a time.
struct Uploader: Sendable {
  private let fileList: OutgoingFileList
  private let transfer: ForeignSender
  private let name: String
  private let permit: PrepareUploadResponse
  private let client: DeviceClient
  private let cancellation: Promise<Void>
  private let waiting: Locked<ArraySlice<Int>>
  /// Whether the device may still be waiting for a file that will not come.
  private let hasLeftAFile: Locked<Bool> = Locked(false)
  private let changed: Locked<[Int]> = Locked([])

  private var cancelled: NearbyError { NearbyError(.cancelledByPeer, "\(name) cancelled the transfer") }

  init(
    _ fileList: OutgoingFileList, of transfer: ForeignSender, to name: String, permit: PrepareUploadResponse,
    client: DeviceClient,
    cancellation: Promise<Void>
  ) {
    self.fileList = fileList
    self.transfer = transfer
    self.name = name
    self.permit = permit
    self.client = client
    self.cancellation = cancellation
    waiting = Locked(fileList.indices[...])
  }

  /// The apps never give up on a session, and take no other while it lasts, so any failure cancels it.
  ///
  /// - Returns: The files that have changed meanwhile, and have no result yet.
  func run() async throws -> [Int] {
    do {
      try await sendMessage()
      try await sendFiles()
      if hasLeftAFile.withLock({ $0 }) { await client.cancel(session: permit.sessionId) }
      return changed.withLock { $0 }
    } catch {
      guard cancellation.result == nil else { throw cancelled }
      await client.cancel(session: permit.sessionId)
      try Task.checkCancellation()
      throw (error as? HTTPClientError).map { NearbyError(losing: name, $0) } ?? error
    }
  }

  /// A device that shows messages has it already. Others ask for it as a file.
  private func sendMessage() async throws {
    guard let text = transfer.offer.text, let token = permit.files[fileList.messageID] else { return }
    var rest = Array(text.utf8)[...]
    let buffer = Buffer(capacity: rest.count)
    let reply = try await upload(
      fileList.messageID, token: token, size: UInt64(rest.count), through: buffer
    ) {
      $0.copyBytes(from: rest)
      return exchange(&rest, with: []).count
    }
    guard reply.status == 200 else { throw NearbyError(refusal: reply, by: name) }
  }

  private func sendFiles() async throws {
    try await withThrowingTaskGroup(of: Void.self) { group in
      defer { group.cancelAll() }
      group.addTask {
        try await cancellation.value
        throw cancelled
      }
      for _ in 0..<LocalSendLimits.uploadsAtOnce {
        group.addTask {
          try await withOwnThread(named: "nearby-upload") {
            let buffer = Buffer(capacity: LocalSendLimits.blockBytes)
            while let index = waiting.withLock({ $0.popFirst() }) { try await send(index, through: buffer) }
          }
        }
      }
      for _ in 0..<LocalSendLimits.uploadsAtOnce { try await group.next() }
    }
  }

  private func send(_ index: Int, through buffer: Buffer) async throws {
    guard let token = permit.files[fileList.id(of: index)] else {
      return transfer.report(index, .skipped, reason: "\(name) did not choose it")
    }
    let problem: String?
    do {
      problem = try await deliver(index, token: token, through: buffer)
    } catch let error as SourceProblem where error == .changed {
      hasLeftAFile.withLock { $0 = true }
      return changed.withLock { $0.append(index) }
    } catch let error as SourceProblem {
      problem = error.description
    }
    if problem != nil { hasLeftAFile.withLock { $0 = true } }
    transfer.report(index, problem == nil ? .saved : .failed, reason: problem)
  }

  /// Returns why the file did not arrive, if the others still may.
  private func deliver(_ index: Int, token: String, through buffer: Buffer) async throws -> String? {
    let size = transfer.entry(at: index).size
    var breakage: HTTPClientError?
    var attempts = 0
    while true {
      attempts += 1
      let reply: DeviceClient.Reply
      do {
        reply = try await upload(
          fileList.id(of: index), token: token, size: size, through: buffer, read: transfer.open(index).read)
      } catch let error as HTTPClientError where error.kind == .interrupted {
        // The device may have closed a connection that it thought idle, and then the token is still good.
        guard exchange(&breakage, with: error) == nil else { return "its upload broke off: \(error)" }
        continue
      } catch let error as HTTPClientError where error.kind == .unreachable {
        throw breakage ?? error
      }
      switch reply.status {
      case 200: return nil
      case 422 where attempts < LocalSendLimits.uploadAttempts: continue
      case 403, 409:
        guard let breakage else { throw cancelled }
        return "its upload broke off: \(breakage)"
      case 413, 507: throw NearbyError(refusal: reply, by: name)
      default: return "\(name) did not save it: \(reply.reason)"
      }
    }
  }

  private func upload(
    _ id: String, token: String, size: UInt64, through buffer: Buffer,
    read: (UnsafeMutableRawBufferPointer) async throws -> Int
  ) async throws -> DeviceClient.Reply {
    try await client.upload(
      ["sessionId": permit.sessionId, "fileId": id, "token": token], size: size, through: buffer, read: read)
  }
}

import Nearby
import NearbyHTTPServer
import NearbySystem
import NearbyTransfer

/// Serves the uploads of one accepted offer.
///
/// The protocol has no call for "done" or "I give this file up". So a file whose upload fails is given up
/// after a moment, unless the sender has tried it again by then.
final class AcceptedOffer: Sendable {
  private struct WrongChecksum: Error {}

  private struct State {
    var isOpen: Bool = true
    /// How many uploads of each item have begun.
    var attempts: [Int: Int] = [:]
  }

  private let files: [String: CheckedOffer.File]
  private let receiver: ForeignReceiver
  private let state: Locked<State> = Locked(State())
  private let deadlines: TaskScope = TaskScope()

  init(files: [String: CheckedOffer.File], receiver: ForeignReceiver) {
    self.files = files
    self.receiver = receiver
  }

  var isOpen: Bool { state.withLock(\.isOpen) }

  func close() async {
    state.withLock { $0.isOpen = false }
    await deadlines.close()
  }

  /// Answers 200 only once the file is whole, checked and under its final name.
  func upload(_ request: HTTPRequest, file id: String, token: String) async -> HTTPResponse {
    guard let file = files[id], file.token == token, case .held = receiver.standing(of: file.item) else {
      return .noSuchUpload
    }
    let attempt = state.withLock { state in
      state.attempts[file.item, default: 0] += 1
      return state.attempts[file.item]
    }
    do {
      guard case .settled(let result) = try await store(request, as: file) else {
        return HTTPResponse(400, error: giveUp(file, after: attempt, "it is shorter than was offered"))
      }
      if result.status.isWhole { return HTTPResponse() }
      return HTTPResponse(500, error: result.reason ?? "it was \(result.status)")
    } catch is WrongChecksum {
      return HTTPResponse(422, error: giveUp(file, after: attempt, "it does not match its checksum"))
    } catch {
      giveUp(file, after: attempt, "its upload broke off")
      return HTTPResponse(failure: error)
    }
  }

  /// Fails a file in a moment, if `attempt` is then still its latest. Returns `reason`.
  @discardableResult
  private func giveUp(_ file: CheckedOffer.File, after attempt: Int?, _ reason: String) -> String {
    deadlines.run { [self] in
      guard (try? await Task.sleep(for: LocalSendLimits.retryGrace)) != nil else { return }
      if state.withLock({ $0.attempts[file.item] }) == attempt {
        await receiver.fail(file.item, reason: reason)
      }
    }
    return reason
  }

  private func store(_ request: HTTPRequest, as file: CheckedOffer.File) async throws
    -> ForeignReceiver.Standing
  {
    let digest = try file.checksum.map { _ in try SHA256() }
    return try await receiver.receive(file.item) { buffer in
      let count = try await request.read(into: buffer)
      try digest?.add(UnsafeMutableRawBufferPointer(rebasing: buffer[..<count]))
      return count
    } check: {
      guard try digest?.finish() == file.checksum else { throw WrongChecksum() }
    }
  }
}

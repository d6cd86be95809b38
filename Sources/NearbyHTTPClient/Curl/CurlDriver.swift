import CCurl
import NearbySystem

/// A multi handle, which holds a connection between requests, and the waiting for its sockets and timer.
///
/// It serves one transfer at a time. libcurl calls back only from within `add`, `step` and `remove`.
final class CurlDriver: @unchecked Sendable {
  private let curl: CurlLibrary
  private let handle: CurlLibrary.Handle
  private let isWoken: Monitor<Bool> = Monitor(false)
  private var watches: [Int32: Poller.Watch] = [:]
  /// When libcurl wants its next turn, whatever the sockets do.
  private var due: ContinuousClock.Instant?
  private var alarm: (time: ContinuousClock.Instant, task: Task<Void, Never>)?

  init(curl: CurlLibrary) throws {
    guard let handle = curl.multiInit() else {
      throw HTTPClientError(.unavailable, "libcurl is out of memory")
    }
    self.curl = curl
    self.handle = handle
    let onSocket: curl_socket_callback = { _, socket, interest, context, _ in
      Unmanaged<CurlDriver>.fromOpaque(context!).takeUnretainedValue().watch(socket, for: interest) ? 0 : -1
    }
    let onTimer: curl_multi_timer_callback = { _, milliseconds, context in
      let driver = Unmanaged<CurlDriver>.fromOpaque(context!).takeUnretainedValue()
      driver.due = milliseconds < 0 ? nil : .now + .milliseconds(milliseconds)
      return 0
    }
    set(CURLMOPT_SOCKETFUNCTION, unsafeBitCast(onSocket, to: UnsafeRawPointer.self))
    set(CURLMOPT_TIMERFUNCTION, unsafeBitCast(onTimer, to: UnsafeRawPointer.self))
    set(CURLMOPT_SOCKETDATA, Unmanaged.passUnretained(self).toOpaque())
    set(CURLMOPT_TIMERDATA, Unmanaged.passUnretained(self).toOpaque())
  }

  deinit {
    set(CURLMOPT_SOCKETFUNCTION, nil)
    set(CURLMOPT_TIMERFUNCTION, nil)
    for watch in watches.values { watch.cancel() }
    _ = curl.multiCleanup(handle)
  }

  func add(_ transfer: CurlTransfer) throws {
    guard curl.multiAddHandle(handle, transfer.handle) == CURLM_OK else {
      throw HTTPClientError(.unavailable, "libcurl cannot start a request")
    }
  }

  func remove(_ transfer: CurlTransfer) {
    _ = curl.multiRemoveHandle(handle, transfer.handle)
    alarm?.task.cancel()
    alarm = nil
  }

  /// Lets libcurl do what it can without waiting.
  func step(_ transfer: CurlTransfer) {
    isWoken.update { $0 = false }
    if let time = due, time <= .now { due = nil }
    var count: Int32 = 0
    for socket in Array(watches.keys) + [CURL_SOCKET_TIMEOUT] {
      guard curl.multiSocketAction(handle, socket, 0, &count) == CURLM_OK else {
        return transfer.fail(HTTPClientError(.interrupted, "the connection cannot be watched"))
      }
    }
    if let message = curl.multiInfoRead(handle, &count) { transfer.end(with: message.pointee.data.result) }
  }

  /// Suspends until another `step` may get further, or until `limit`.
  func wait(until limit: ContinuousClock.Instant?) async throws {
    if let time = [due, limit].compactMap({ $0 }).min() {
      guard time > .now else { return await Task.yield() }
      setAlarm(for: time)
    }
    // The poller is edge-triggered, and libcurl does not always use a socket until it would block.
    for watch in watches.values { watch.rearm() }
    try await isWoken.waitUntil { $0 }
  }

  /// An alarm that is set for earlier stays, so that a flowing transfer does not start a task for each wait.
  private func setAlarm(for time: ContinuousClock.Instant) {
    if let alarm, alarm.time <= time, alarm.time > .now { return }
    alarm?.task.cancel()
    let task = Task { [isWoken] in
      if (try? await Task.sleep(until: time)) != nil { isWoken.update { $0 = true } }
    }
    alarm = (time, task)
  }

  private func watch(_ socket: Int32, for interest: Int32) -> Bool {
    watches.removeValue(forKey: socket)?.cancel()
    guard interest != CURL_POLL_REMOVE else { return true }
    var readiness: Poller.Readiness = []
    if interest & CURL_POLL_IN != 0 { readiness.insert(.readable) }
    if interest & CURL_POLL_OUT != 0 { readiness.insert(.writable) }
    watches[socket] = try? Poller.watch(Descriptor(duplicating: socket), for: readiness) { [isWoken] _ in
      isWoken.update { $0 = true }
    }
    return watches[socket] != nil
  }

  private func set(_ option: CURLMoption, _ value: UnsafeRawPointer?) {
    ccurl_set_pointer(curl.multiSetopt, handle, option.rawValue, value)
  }
}

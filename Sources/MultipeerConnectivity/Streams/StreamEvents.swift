import Foundation
import Synchronization

/// A stream's status, and the delivery of its events on the run loops in which it is scheduled.
final class StreamEvents: Sendable {
  private struct Schedule: @unchecked Sendable {
    let loop: RunLoop
    let mode: RunLoop.Mode
    /// Never fires. Like a source, it keeps the loop running and the stream alive.
    let anchor: Timer
  }

  private struct State {
    var isOpen: Bool = false
    var isClosed: Bool = false
    var ending: Result<Void, MCError>?
    var schedules: [Schedule] = []
    var due: UInt = 0
  }

  let stream: Weak<Stream> = Weak()
  private let state: Mutex<State> = Mutex(State())

  var status: Stream.Status {
    state.withLock { state in
      guard !state.isClosed, state.isOpen else { return state.isClosed ? .closed : .notOpen }
      guard let ending = state.ending else { return .open }
      return if case .success = ending { .atEnd } else { .error }
    }
  }

  var error: MCError? { state.withLock { if case .failure(let error) = $0.ending { error } else { nil } } }

  func open() {
    let wasOpen = state.withLock { exchange(&$0.isOpen, with: true) }
    if !wasOpen { post(.openCompleted) }
  }

  func close() {
    state.withLock { $0.isClosed = true }
    unschedule { _ in true }
  }

  /// Only the first ending counts.
  func end(because error: (any Error)?) {
    let isFirst = state.withLock { state in
      defer { state.ending = state.ending ?? error.map { .failure(MCError(wrapping: $0)) } ?? .success(()) }
      return state.ending == nil
    }
    if isFirst { post(error == nil ? .endEncountered : .errorOccurred) }
  }

  func schedule(in loop: RunLoop, forMode mode: RunLoop.Mode) {
    nonisolated(unsafe) let stream = stream.value
    let anchor = Timer(fire: .distantFuture, interval: 0, repeats: false) { _ in
      withExtendedLifetime(stream) {}
    }
    loop.add(anchor, forMode: mode)
    let schedule = Schedule(loop: loop, mode: mode, anchor: anchor)
    state.withLock { $0.schedules.append(schedule) }
    wake([schedule])
  }

  func remove(from loop: RunLoop, forMode mode: RunLoop.Mode) {
    unschedule { $0.loop === loop && $0.mode == mode }
  }

  /// Events wait until the stream is open and scheduled, and those of one kind merge.
  func post(_ event: Stream.Event) {
    wake(
      state.withLock { state in
        let isNews = state.due & event.rawValue == 0
        state.due |= event.rawValue
        return isNews ? state.schedules : []
      })
  }

  private func unschedule(where isMeant: (Schedule) -> Bool) {
    let schedules = state.withLock { state in
      defer { state.schedules.removeAll(where: isMeant) }
      return state.schedules.filter(isMeant)
    }
    for schedule in schedules { schedule.anchor.invalidate() }
  }

  /// A timer, since on Linux `RunLoop.perform` does not wake a loop that sleeps.
  private func wake(_ schedules: [Schedule]) {
    for schedule in schedules {
      schedule.loop.add(
        Timer(timeInterval: 0, repeats: false) { _ in self.deliver() }, forMode: schedule.mode)
    }
  }

  private func deliver() {
    let order: [Stream.Event] = [
      .openCompleted, .hasBytesAvailable, .hasSpaceAvailable, .errorOccurred, .endEncountered,
    ]
    guard let stream = stream.value else { return }
    for event in order {
      let isDue = state.withLock { state in
        guard state.isOpen, !state.isClosed, !state.schedules.isEmpty else { return false }
        defer { state.due &= ~event.rawValue }
        return state.due & event.rawValue != 0
      }
      // A read or write since the event was posted may have used up what it promises.
      let isStale =
        event == .hasBytesAvailable && (stream as? InputStream)?.hasBytesAvailable == false
        || event == .hasSpaceAvailable && (stream as? OutputStream)?.hasSpaceAvailable == false
      if isDue && !isStale { stream.delegate?.stream(stream, handle: event) }
    }
  }
}

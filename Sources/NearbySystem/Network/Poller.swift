import CLinux
import Glibc

/// The process's one epoll thread. It sleeps with no timeout, so an idle process costs nothing.
package final class Poller: Sendable {
  package struct Readiness: OptionSet, Sendable {
    package let rawValue: UInt32

    package init(rawValue: UInt32) { self.rawValue = rawValue }

    package static let readable: Readiness = Readiness(rawValue: EPOLLIN.rawValue)
    package static let writable: Readiness = Readiness(rawValue: EPOLLOUT.rawValue)
  }

  /// A descriptor being watched. It stays open, and the handler alive, until `cancel`.
  package struct Watch: Sendable {
    fileprivate let poller: Poller
    fileprivate let token: UInt64

    /// Ends the watch. A call of the handler that has already begun may still be running.
    package func cancel() {
      guard let entry = poller.table.withLock({ $0.entries.removeValue(forKey: token) }) else { return }
      epoll_ctl(poller.epoll.raw, EPOLL_CTL_DEL, entry.descriptor.raw, nil)
    }

    /// Has the handler called again if the descriptor is still ready, after the others have had a turn.
    package func rearm() {
      guard let entry = poller.table.withLock({ $0.entries[token] }) else { return }
      try? poller.control(EPOLL_CTL_MOD, entry, token: token)
    }
  }

  private struct Entry {
    let descriptor: Descriptor
    let interest: Readiness
    let handler: @Sendable (Readiness) -> Void
  }

  private struct Table {
    var entries: [UInt64: Entry] = [:]
    var lastToken: UInt64 = 0
  }

  private static let running: Locked<Poller?> = Locked(nil)

  private let epoll: Descriptor
  private let table: Locked<Table> = Locked(Table())

  private init() throws {
    epoll = Descriptor(owning: try checked("epoll_create1") { epoll_create1(Int32(EPOLL_CLOEXEC)) })
    try startThread(named: "nearby-poller") { self.run() }
  }

  /// Calls `handler` on the poller's thread each time `descriptor` becomes ready.
  ///
  /// Edge-triggered: use the descriptor until it would block, or call `rearm`. An error or a hang-up
  /// counts as both readable and writable. The handler must not block.
  package static func watch(
    _ descriptor: Descriptor, for interest: Readiness, handler: @escaping @Sendable (Readiness) -> Void
  ) throws -> Watch {
    let poller = try running.withLock { running in
      let poller = try running ?? Poller()
      running = poller
      return poller
    }
    let entry = Entry(descriptor: descriptor, interest: interest, handler: handler)
    let token = poller.table.withLock { table in
      table.lastToken += 1
      table.entries[table.lastToken] = entry
      return table.lastToken
    }
    let watch = Watch(poller: poller, token: token)
    do {
      try poller.control(EPOLL_CTL_ADD, entry, token: token)
    } catch {
      _ = poller.table.withLock { $0.entries.removeValue(forKey: token) }
      throw error
    }
    return watch
  }

  /// Suspends until `descriptor`, which nothing else watches, is ready.
  package static func wait(for interest: Readiness, on descriptor: Descriptor) async throws {
    let ready = Promise<Void>()
    let watch = try watch(descriptor, for: interest) { _ in ready.succeed(()) }
    defer { watch.cancel() }
    try await ready.value
  }

  private func control(_ operation: Int32, _ entry: Entry, token: UInt64) throws(SystemError) {
    var event = epoll_event(events: entry.interest.rawValue | EPOLLET.rawValue, data: .init(u64: token))
    try checked("epoll_ctl") { epoll_ctl(epoll.raw, operation, entry.descriptor.raw, &event) }
  }

  private func run() {
    var events = [epoll_event](repeating: epoll_event(), count: 64)
    while let count = try? checked("epoll_wait", { epoll_wait(epoll.raw, &events, 64, -1) }) {
      for event in events[..<Int(count)] {
        let isBroken = event.events & (EPOLLERR.rawValue | EPOLLHUP.rawValue) != 0
        let entry = table.withLock { $0.entries[event.data.u64] }
        entry?.handler(isBroken ? [.readable, .writable] : Readiness(rawValue: event.events))
      }
    }
  }
}

import Glibc

/// An inotify queue: the kernel's word on what changes directly in some folders.
package struct FolderEvents: Sendable {
  /// The same for every path to one folder.
  package typealias Watch = Int32

  package enum Event: Sendable {
    /// Something in a folder has changed, or without a name the folder itself. `isReplaced` if what had
    /// the name has been removed or moved, or something has been moved there.
    case changed(Watch, name: BytePath?, isReplaced: Bool)
    /// The folder is gone, or no longer watched.
    case ended(Watch)
    /// Events were dropped, or a file system was unmounted: anything may have changed.
    case lost
  }

  private static let interest: UInt32 = UInt32(
    IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB | IN_CREATE | IN_DELETE | IN_MOVED_FROM | IN_MOVED_TO
      | IN_MOVE_SELF | IN_DELETE_SELF | IN_ONLYDIR | IN_EXCL_UNLINK)

  private let descriptor: Descriptor

  package init() throws(SystemError) {
    descriptor = Descriptor(
      owning: try checked("inotify_init1") { inotify_init1(Int32(IN_CLOEXEC | IN_NONBLOCK)) })
  }

  /// It blocks, and fails with `noSpace` when the user's watches have run out.
  package func watch(_ folder: BytePath) throws(SystemError) -> Watch {
    try fileCall("inotify_add_watch", folder) { inotify_add_watch(descriptor.raw, $0, Self.interest) }
  }

  package func end(_ watch: Watch) { inotify_rm_watch(descriptor.raw, watch) }

  /// Suspends until there is an event to take.
  package func wait() async throws { try await Poller.wait(for: .readable, on: descriptor) }

  /// Takes up to a page of events, or none if the queue is empty.
  package func take() throws -> [Event] {
    let bytes = try ignoring(.wouldBlock, from: descriptor.readChunk) ?? []
    var (events, start): ([Event], Int) = ([], 0)
    while start < bytes.count {
      let header = bytes.withUnsafeBytes { $0.loadUnaligned(fromByteOffset: start, as: inotify_event.self) }
      start += MemoryLayout<inotify_event>.size
      let name = BytePath(bytes[start..<start + Int(header.len)].prefix { $0 != 0 })
      start += Int(header.len)
      func has(_ bits: Int32) -> Bool { header.mask & UInt32(bits) != 0 }
      if has(IN_Q_OVERFLOW | IN_UNMOUNT) {
        events.append(.lost)
      } else if has(IN_IGNORED) {
        events.append(.ended(header.wd))
      } else {
        events.append(
          .changed(
            header.wd, name: name.isEmpty ? nil : name,
            isReplaced: has(IN_DELETE | IN_MOVED_FROM | IN_MOVED_TO)))
      }
    }
    return events
  }
}

import CLinux
import Glibc

/// Keeps a process clear of its limits on memory, threads and descriptors.
///
/// The Swift runtime cannot report reaching one: it aborts when an allocation fails, and waits for ever for a
/// pool thread or a timer. So where a limit is tight, work is refused while there is still room for those.
package enum ResourceLimits {
  /// Ample for our deepest calls, and a quarter of the usual size.
  private static let stackSize: Int = 2 << 20
  /// For what no thread owns: links, libraries that are loaded late, the stacks of the pool.
  private static let spareMemory: Int = (24 << 20) + spareThreads * stackSize
  /// What each of our threads may yet allocate: its share of a transfer's window and buffers.
  private static let memoryPerThread: Int = 4 << 20
  /// The pool has a thread for each core, and one for its timers.
  private static let spareThreads: Int = coreCount + 1
  private static let coreCount: Int = sysconf(Int32(_SC_NPROCESSORS_ONLN))
  /// The runtime's, discovery's, and those of one link and one file.
  private static let fewestDescriptors: rlim_t = 32

  private static let isMemoryTight: Bool = [RLIMIT_AS, RLIMIT_DATA].contains { limit($0).rlim_cur != .max }
  /// The limit counts all of the user's threads, so only trying tells how many are left.
  private static let areThreadsTight: Bool = limit(__RLIMIT_NPROC).rlim_cur < 2048
  /// The threads that `withRoomForThread` has allowed and that still run.
  private static let threadCount: Locked<Int> = Locked(0)

  /// How many threads are worth starting only to save time. None may take the room of one that is needed.
  static var optionalThreads: Int { coreCount < 2 || isMemoryTight || areThreadsTight ? 0 : coreCount }

  /// Adapts the whole process, which only a command should do, before it starts a thread or a task.
  ///
  /// - Throws: When the limits leave too little to run on.
  package static func prepareProcess() throws {
    clinux_set_thread_stack_size(stackSize)
    // Each further arena would reserve 64 MiB of address space.
    if isMemoryTight { mallopt(M_ARENA_MAX, 1) }
    // Left to itself, glibc comes to keep large buffers in the heap. There they count against a limit even when
    // freed, and each transfer touches other pages of them, so a receiver would slowly grow.
    mallopt(M_MMAP_THRESHOLD, isMemoryTight ? 128 << 10 : 1 << 20)
    // Setting that also stops this from rising, and the heap would shrink and grow with each batch.
    if !isMemoryTight { mallopt(M_TRIM_THRESHOLD, 4 << 20) }
    guard limit(RLIMIT_NOFILE).rlim_max >= fewestDescriptors else {
      throw SystemError("getrlimit", SystemError.Code(rawValue: EMFILE))
    }
    CurrentProcess.raiseDescriptorLimit()
    try requireRoom(besides: 0) {}
  }

  /// Runs `start`, which starts one thread, if that leaves enough. The thread calls `threadEnded` last.
  static func withRoomForThread(_ start: () throws -> Void) throws {
    try threadCount.withLock { count in
      try requireRoom(besides: count + 1, start)
      count += 1
    }
  }

  static func threadEnded() { threadCount.withLock { $0 -= 1 } }

  private static func requireRoom(besides threads: Int, _ body: () throws -> Void) throws {
    if isMemoryTight {
      let size = spareMemory + threads * memoryPerThread
      let trial = mmap(nil, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)
      guard trial != MAP_FAILED else { throw SystemError("mmap", SystemError.Code(rawValue: errno)) }
      munmap(trial, size)
    }
    guard areThreadsTight else { return try body() }
    // A thread that has ended no longer counts, so the trial ones wait for each other.
    let release = UnsafeMutablePointer<sem_t>.allocate(capacity: 1)
    sem_init(release, 0, 0)
    var trials: [pthread_t] = []
    defer {
      for _ in trials { sem_post(release) }
      for thread in trials { pthread_join(thread, nil) }
      release.deallocate()
    }
    for _ in 0..<spareThreads {
      trials.append(
        try createThread(with: release) { release in
          while sem_wait(release!.assumingMemoryBound(to: sem_t.self)) == -1 {}
          return nil
        })
    }
    try body()
  }

  private static func limit(_ resource: __rlimit_resource) -> rlimit {
    var limit = rlimit(rlim_cur: .max, rlim_max: .max)
    getrlimit(__rlimit_resource_t(resource.rawValue), &limit)
    return limit
  }
}

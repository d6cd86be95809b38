// `environ` is a mutable global, though nothing in this process changes it.
@preconcurrency import Glibc

/// Another program. It has no standard input unless it is fed one.
package struct ChildProcess: Sendable {
  /// Where the child's standard output and standard error go.
  package enum Output: Sendable {
    case inherited
    /// Both go to our standard error, which keeps our standard output clean.
    case standardError
    case discarded
  }

  package enum Ending: Sendable, Equatable {
    case exited(Int32)
    case signalled(Int32)
  }

  /// Which of this process's variables the program gets, by name.
  package var inherits: @Sendable (String) -> Bool = { _ in true }

  /// The program, which is looked up on `PATH`, and its arguments.
  private let arguments: [[UInt8]]
  private let variables: [String: [UInt8]]
  private let output: Output

  /// `variables` are added to this process's environment.
  package init(_ arguments: [[UInt8]], variables: [String: [UInt8]] = [:], output: Output) {
    self.arguments = arguments
    self.variables = variables
    self.output = output
  }

  /// Starts the program and waits for it. Cancelling sends SIGTERM to it and to what it started.
  package func run() async throws -> Ending {
    let (child, ending) = try launch()
    defer { if ending.result == nil { kill(-child, SIGTERM) } }
    return try await ending.value
  }

  /// Runs the program as `run` does, with `input` on its standard input.
  package func run(feeding input: [UInt8]) async throws -> Ending {
    // A program that stops reading says why by its status.
    try await run(joinedAt: STDIN_FILENO) { try? Coprocess.write(input, to: $0) }.ending
  }

  /// Runs the program as `run` does, and collects its standard output. More than `limit` bytes is an error.
  ///
  /// `feed` first writes its standard input, all of which the program must read before it says much.
  package func run(
    collecting limit: Int,
    feeding feed: @escaping @Sendable ((UnsafeRawBufferPointer) throws -> Void) async throws -> Void = { _ in
    }
  ) async throws -> (ending: Ending, value: [UInt8]) {
    try await run(joinedAt: STDOUT_FILENO) { channel in
      try await feed { try Coprocess.write(Array($0), to: channel) }
      channel.finishSending()
      return try channel.readToEnd(limit: limit)
    }
  }

  /// Starts the program and leaves it to itself.
  package func start() throws { _ = try launch() }

  /// The program's streams up to `last` lead to a channel, which `use` has on a thread of its own.
  private func run<Value: Sendable>(
    joinedAt last: Int32, _ use: @escaping @Sendable (Descriptor) async throws -> Value
  ) async throws -> (ending: Ending, value: Value) {
    let (ours, theirs) = try Coprocess.socketPair()
    let (child, ending) = try launch(streams: (0...last).map { _ in theirs })
    defer { if ending.result == nil { kill(-child, SIGTERM) } }
    try theirs.close()
    let value = try await withTaskCancellationHandler {
      try await withOwnThread(named: "child-stream") { try await use(ours) }
    } onCancel: {
      shutdown(ours.raw, Int32(SHUT_RDWR))
    }
    try ours.close()
    try Task.checkCancellation()
    return (try await ending.value, value)
  }

  private func launch(streams: [Descriptor] = []) throws -> (pid_t, Promise<Ending>) {
    let child = try spawn(streams: streams)
    let ending = Promise<Ending>()
    try startThread(named: "child") { ending.complete(with: Result { try Self.wait(for: child) }) }
    return (child, ending)
  }

  static func wait(for child: pid_t) throws -> Ending {
    var status: Int32 = 0
    try checked("waitpid") { waitpid(child, &status, 0) }
    return status & 0x7F == 0 ? .exited((status >> 8) & 0xFF) : .signalled(status & 0x7F)
  }

  /// `streams` take the place of its standard input, output and error.
  func spawn(streams: [Descriptor] = []) throws(SystemError) -> pid_t {
    var actions = posix_spawn_file_actions_t()
    posix_spawn_file_actions_init(&actions)
    defer { posix_spawn_file_actions_destroy(&actions) }
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0)
    if output == .discarded {
      posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0)
    }
    if output != .inherited { posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO) }
    for (number, stream) in streams.enumerated() {
      posix_spawn_file_actions_adddup2(&actions, stream.raw, Int32(number))
    }
    defer { withExtendedLifetime(streams) {} }

    // The child would otherwise keep the signals that we ignore, and those that this thread blocks.
    var attributes = posix_spawnattr_t()
    posix_spawnattr_init(&attributes)
    defer { posix_spawnattr_destroy(&attributes) }
    var signals = sigset_t()
    sigemptyset(&signals)
    posix_spawnattr_setsigmask(&attributes, &signals)
    sigfillset(&signals)
    posix_spawnattr_setsigdefault(&attributes, &signals)
    let flags = POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP
    posix_spawnattr_setflags(&attributes, Int16(flags))

    let words = arguments.map(Self.copyForC) + [nil]
    let settings = environment.map(Self.copyForC) + [nil]
    defer { for text in words + settings { free(text) } }
    guard let program = words[0] else { throw SystemError("posix_spawnp", .invalidArgument) }
    var child: pid_t = 0
    let code = posix_spawnp(&child, program, &actions, &attributes, words, settings)
    guard code == 0 else { throw SystemError("posix_spawnp", SystemError.Code(rawValue: code)) }
    return child
  }

  private var environment: [[UInt8]] {
    let equals = UInt8(ascii: "=")
    var settings = variables.map { Array($0.key.utf8) + [equals] + $0.value }
    var entry = __environ
    while let text = entry?.pointee {
      let setting = CurrentProcess.bytes(of: text)
      let name = String(decoding: setting.prefix { $0 != equals }, as: UTF8.self)
      if variables[name] == nil, inherits(name) { settings.append(setting) }
      entry = entry?.successor()
    }
    return settings
  }

  private static func copyForC(_ bytes: [UInt8]) -> UnsafeMutablePointer<CChar>? {
    BytePath(bytes).withCString { strdup($0) }
  }
}

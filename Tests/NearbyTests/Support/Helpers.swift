import Glibc
import NearbySystem
import Testing

@testable import Nearby

extension AsyncStream {
  /// The next element that passes `isWanted`. The test fails if there is none.
  func next(where isWanted: (Element) -> Bool = { _ in true }) async throws -> Element {
    for await element in self where isWanted(element) { return element }
    throw NearbyError(.cancelled, "the sequence ended early")
  }
}

extension AsyncStream<SessionEvent> {
  /// The code with which `peer` is next reported as not connected.
  func departure(of peer: Peer) async throws -> NearbyError.Code? {
    try await next { $0.peer == peer && $0.state == .notConnected }.reason?.code
  }
}

extension ByteStream {
  func readToEnd() async throws -> [UInt8] {
    var all: [UInt8] = []
    while let bytes = try await read() { all += bytes }
    return all
  }
}

/// Checks that `body` throws a `NearbyError` with `code`, and returns it.
@discardableResult
func expectError<Value>(
  _ code: NearbyError.Code, sourceLocation: SourceLocation = #_sourceLocation,
  _ body: () async throws -> Value
) async -> NearbyError? {
  do {
    _ = try await body()
    Issue.record("nothing was thrown in place of \(code)", sourceLocation: sourceLocation)
    return nil
  } catch {
    #expect((error as? NearbyError)?.code == code, "\(error)", sourceLocation: sourceLocation)
    return error as? NearbyError
  }
}

/// A generator that gives the same numbers for the same seed (SplitMix64).
struct Dice: RandomNumberGenerator {
  private var state: UInt64

  init(seed: Int) { state = UInt64(seed) }

  mutating func next() -> UInt64 {
    state &+= 0x9E37_79B9_7F4A_7C15
    let first = (state ^ (state >> 30)) &* 0xBF58_476D_1CE4_E5B9
    let second = (first ^ (first >> 27)) &* 0x94D0_49BB_1331_11EB
    return second ^ (second >> 31)
  }

  mutating func roll(_ range: Range<Int>) -> Int { Int.random(in: range, using: &self) }

  mutating func bytes(_ count: Int) -> [UInt8] { (0..<count).map { _ in UInt8(truncatingIfNeeded: next()) } }
}

/// Bytes with a prime period, so that a block out of place shows. Quick to make in a debug build.
func sampleBytes(_ count: Int, seed: Int = 1) -> [UInt8] {
  var dice = Dice(seed: seed)
  var bytes = dice.bytes(min(count, 1021))
  while bytes.count < count { bytes += bytes }
  bytes.removeLast(bytes.count - count)
  return bytes
}

/// Lets this process hold more than the usual 1,024 descriptors.
func raiseDescriptorLimit() {
  var limit = rlimit()
  getrlimit(Int32(RLIMIT_NOFILE.rawValue), &limit)
  limit.rlim_cur = limit.rlim_max
  setrlimit(Int32(RLIMIT_NOFILE.rawValue), &limit)
}

/// Runs a long computation off the cooperative pool, where it would starve the tests that have real deadlines.
func crunching(_ body: () throws -> Void) async throws {
  try await withOwnThread(named: "crunch") { try body() }
}

/// Runs an exit test off the cooperative pool, one of whose threads it would block until the child ends.
func waitingForChild(_ body: () async -> ExitTest.Result?) async throws {
  try await withOwnThread(named: "exit-test") { _ = await body() }
}

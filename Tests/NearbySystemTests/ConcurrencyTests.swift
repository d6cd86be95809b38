import Glibc
import NearbySystem
import Testing

@Suite(.timeLimit(.minutes(1))) struct ConcurrencyTests {
  @Test func mailboxKeepsOrderUnderBackPressure() async throws {
    let mailbox = Mailbox<Int>(capacity: 2)
    async let sending: Void = {
      for number in 0..<500 { try await mailbox.send(number) }
      mailbox.finish()
    }()
    var received: [Int] = []
    while let number = try await mailbox.next() { received.append(number) }
    try await sending
    #expect(received == Array(0..<500))
  }

  @Test func timeoutCancelsAWait() async throws {
    let never = Promise<Int>()
    #expect(try await withTimeout(.milliseconds(1)) { try await never.value } == nil)
    #expect(try await withTimeout(.seconds(Int64.max)) { 7 } == 7)
  }

  @Test func ownThreadIsKeptAcrossSuspensions() async throws {
    @Sendable func thread() -> pthread_t { pthread_self() }
    let threads = try await withOwnThread(named: "test") {
      var threads: Set<pthread_t> = []
      for _ in 0..<20 {
        threads.insert(thread())
        try await Task.sleep(for: .microseconds(10))
      }
      return threads
    }
    #expect(threads.count == 1)
    #expect(!threads.contains(thread()))
  }
}

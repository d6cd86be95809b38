import NearbySystem
import Testing

@testable import NearbyQuickShare

@Suite struct FrameSocketTests {
  private func connection() async throws -> (near: Socket, far: Socket) {
    let listener = try Socket.listening(at: SocketAddress(ip: [127, 0, 0, 1], port: 0)!)
    let near = try Socket.connecting(to: #require(listener.localAddress))
    try await Poller.wait(for: .readable, on: listener.descriptor)
    return (near, try #require(try listener.accept()).socket)
  }

  @Test(arguments: [false, true])
  func aResetIsNoOrderlyEndThoughAWriteHasMetItFirst(isReset: Bool) async throws {
    let (near, far) = try await connection()
    // A child that another test is starting may hold the descriptor for a moment, so the end is waited for.
    try far.setResetsOnClose(isReset)
    try far.descriptor.close()
    try await Poller.wait(for: .readable, on: near.descriptor)
    try await FrameSocket.using(near) { frames in
      try? await frames.write([1])
      let end = await Result(awaiting: { try await frames.read(upTo: 9, by: nil) == nil })
      #expect((try? end.get()) == (isReset ? nil : true))
    }
  }

  @Test func aWaitEndsAtItsDeadlineAndAFrameCanBeReadOnAfterIt() async throws {
    let (near, far) = try await connection()
    try await FrameSocket.using(near) { frames in
      try far.descriptor.write([0, 0, 0, 2, 7])
      await #expect(throws: LinkFault.self) {
        _ = try await frames.read(upTo: 9, by: .now + .milliseconds(50))
      }
      try far.descriptor.write([8, 0, 0, 0, 10])
      #expect(try await frames.read(upTo: 9, by: nil).map(Array.init) == [7, 8])
      await #expect(throws: MalformedData.self) { _ = try await frames.read(upTo: 9, by: nil) }
    }
  }
}

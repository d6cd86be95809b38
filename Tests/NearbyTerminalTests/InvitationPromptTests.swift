import Nearby
import NearbySystem
import Testing

@testable import NearbyTerminal

@Suite(.timeLimit(.minutes(1)))
struct InvitationPromptTests {
  /// Has a peer on loopback invite another, whose user is played by `ask`. Returns whether each end connected.
  private func invite(
    givingUpWhen shouldGiveUp: Promise<Void> = Promise(),
    asking ask: @escaping @Sendable (Question) async throws -> Choice
  ) async throws -> [Bool] {
    let (guest, host) = (try LocalPeer(name: "guest"), try LocalPeer(name: "host"))
    let hidden = AdvertiserOptions(isVisible: false)
    return try await withAdvertiser(host, serviceType: ServiceType("prompt"), options: hidden) { advertiser in
      let address = try #require(PeerAddress(host: "127.0.0.1", port: advertiser.port))
      return try await withSession(guest) { guestSession in
        try await withSession(host) { hostSession in
          let inviting = Task { try await guestSession.invite(Destination(addresses: [address])) }
          async let _ = shouldGiveUp.cancelling(inviting)
          let invitation = try #require(await advertiser.invitations.first { _ in true })
          let accepted = try await invitation.answer(into: hostSession, details: ["to play"], asking: ask)
          return [accepted, (try? await inviting.value) != nil]
        }
      }
    }
  }

  @Test func yesConnects() async throws {
    let connected = try await invite { question in
      let text = question.details.map(\.plain).joined(separator: "\n")
      #expect(text.wholeMatch(of: /guest \(\w{8}\) wants to connect\n  Code \d{3} \d{3} .*\nto play/) != nil)
      return .yes
    }
    #expect(connected == [true, true])
  }

  @Test func noAndNoTerminalDecline() async throws {
    #expect(try await invite { _ in .no } == [false, false])
    #expect(try await invite { _ in throw ConsoleError.noTerminal } == [false, false])
  }

  @Test func theQuestionIsWithdrawnWithTheInvitation() async throws {
    let isAsked = Promise<Void>()
    let connected = try await invite(givingUpWhen: isAsked) { _ in
      isAsked.succeed(())
      return try await Promise<Choice>().value
    }
    #expect(connected == [false, false])
  }
}

extension Promise<Void> {
  fileprivate func cancelling(_ task: Task<Peer, any Error>) async throws {
    try await value
    task.cancel()
  }
}

import Nearby
import Testing

@testable import NearbyCommands

@Suite struct PeerChoiceTests {
  private let knowingDesk: KnownDevices = KnownDevices(entries: [
    KnownDevice(id: deviceID(1), name: "Desk", address: address(9))
  ])

  @Test func aLoneUnknownNameIsAFirstContact() throws {
    let choice = try PeerChoice(.label("DESK"), known: KnownDevices())
    #expect(choice.verdict(among: [listed("other", id: 2, at: 2)]) == .nobody)
    #expect(choice.verdict(among: [listed("desk", id: 1, at: 1)]) == .firstContact(deviceID(1), [address(1)]))
  }

  @Test func twoUnknownKeysOfOneNameAreNeverGuessedBetween() throws {
    let twins = [listed("desk", id: 1, at: 1), listed("Desk", id: 2, at: 2)]
    let choice = try PeerChoice(.label("desk"), known: KnownDevices())
    #expect(choice.verdict(among: twins) == .ambiguous(twins.map(\.peer)))
  }

  @Test func theRememberedKeyWinsAndAnotherAloneIsReported() throws {
    let choice = try PeerChoice(.label("desk"), known: knowingDesk)
    let other = listed("desk", id: 2, at: 9)
    #expect(choice.lastAddresses == [address(9)])
    #expect(
      choice.verdict(among: [other, listed("desk", id: 1, at: 1)]) == .certain(deviceID(1), [address(1)]))
    #expect(choice.verdict(among: [other]) == .otherKeys([other.peer]))
    #expect(!choice.admits(other.peer))
  }

  @Test func anotherReceiverOfTheSameKeyIsNotTheOneNamed() throws {
    let choice = try PeerChoice(.label("desk"), known: knowingDesk)
    #expect(choice.verdict(among: [listed("backups", id: 1, at: 9)]) == .nobody)
  }

  @Test func anIDWinsOverANameThatImitatesIt() throws {
    let peers = [listed("abababab", id: 2, at: 2), listed("desk", id: 0xAB, at: 1)]
    let choice = try PeerChoice(.label("ABABABAB"), known: KnownDevices())
    #expect(choice.verdict(among: peers) == .certain(deviceID(0xAB), [address(1)]))
    #expect(try PeerChoice(.label("ababab"), known: KnownDevices()).verdict(among: peers) == .nobody)
  }

  @Test func aWholeIDOverridesTheRememberedKey() throws {
    let choice = try PeerChoice(.id(deviceID(2)), known: knowingDesk)
    #expect(choice.verdict(among: [listed("desk", id: 2, at: 2)]) == .certain(deviceID(2), [address(2)]))
  }

  @Test func aRedialTakesAnotherInstanceOnlyWhenTheOldOneIsGone() {
    let (old, new) = (listed("desk", id: 1, instance: 1, at: 1), listed("desk", id: 1, instance: 2, at: 2))
    let choice = PeerChoice(old.peer, lastAt: [address(1)])
    #expect(choice.verdict(among: [new, old]) == .certain(deviceID(1), [address(1)]))
    #expect(choice.verdict(among: [new]) == .certain(deviceID(1), [address(2)]))
  }
}

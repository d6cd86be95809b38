import Foundation
import NearbyTerminal
import Testing

@Test func aConsoleErrorKeepsItsWordsWhenLocalized() {
  #expect((ConsoleError.dismissed as any Error).localizedDescription == "nothing was chosen")
}

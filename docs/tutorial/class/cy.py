# An invented student's program: correct, with dice that show another face for the same draw.
import random

bet = int(input("Your bet: "))
a = random.choice([6, 5, 4, 3, 2, 1])
b = random.choice([6, 5, 4, 3, 2, 1])
print("You rolled", a, "and", b, "for a total of", a + b)
print("You lose " + str(bet) if a + b < 7 else "You win " + str(2 * bet))

# An invented student's program: a total of 7 should win.
import random

bet = int(input("Your bet: "))
a = random.randint(1, 6)
b = random.randint(1, 6)
print("You rolled", a, "and", b, "for a total of", a + b)
if a + b > 7:
    print("You win", bet + bet)
else:
    print("You lose", bet)

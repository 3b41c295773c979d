# An invented student's program: correct, in Spanish, with dice that show other faces for the same
# draws, and with an offer of another game.
import random

otra = "s"
while otra == "s":
    apuesta = int(input("Apuesta: "))
    a = random.choice([6, 5, 4, 3, 2, 1])
    b = random.choice([6, 5, 4, 3, 2, 1])
    print("Dados:", a, "y", b, "- en total", a + b)
    print("Pierdes" if a + b < 7 else f"Ganas {2 * apuesta}")
    otra = input("¿Otra vez? (s/n) ")
